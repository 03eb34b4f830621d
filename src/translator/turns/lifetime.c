#include "translator/turns/lifetime.h"

#include <linux/sched.h>

#include "translator/cache/capacity.h"
#include "translator/turns/clock.h"
#include "translator/turns/queue.h"
#include "translator/turns/timers.h"
#include "translator/turns/turns.h"
#include "translator/turns/watch.h"

bool turns_can_end;

void turns_allow_ending(void)
{
    if (turns_can_end)
        return;
    lock(&engine_lock);
    turns_can_end = true;
    cache_empty();
    unlock(&engine_lock);
}

static void describe(const struct thread *t)
{
    struct slot *slot = slot_of(t);

    slot->process = t->process->serial;
    slot->memory = t->process->turns.memory;
    slot->pid_space = t->process->turns.pid_space;
    slot->pid = t->process->pid;
    slot->tid = t->tid;
}

/* The thread's own slot takes over their CPU time. */
static void free_other_threads(const struct thread *t)
{
    FOR_SLOTS (each) {
        if (each == slot_of(t) || !each->state || each->process != t->process->serial)
            continue;
        slot_of(t)->cpu_time += each->cpu_time;
        __atomic_store_n(&each->state, SLOT_FREE, __ATOMIC_SEQ_CST);
    }
}

/* A build tool that runs natively starts one tree after another, and each gets the table anew. */
static void clear_table_if_unused(void)
{
    FOR_SLOTS (each)
        if (each->state)
            return;
    memset(turn_table, 0, sizeof(*turn_table));
}

void turns_start(struct thread *t, const struct turns_handover *handover)
{
    bool begins_tree = !handover->slot && !handover->is_free;

    t->turn.cpus = handover->cpus;
    if (!turn_table && settings.turns.length)
        journal_note(SIM_LOST_ORDER);
    if (!turn_table)
        return;
    t->process->turns =
        (struct process_turns){journal_serial(), handover->pid_space, .is_free = handover->is_free};
    t->turn.slot = handover->slot;
    if (begins_tree)
        clear_table_if_unused();
    if (!turn_table->now) {
        clock_start();
        turn_table->holder = t->turn.slot = slot_create();
    } else if (begins_tree) {
        journal_note(SIM_LOST_ORDER);
    }
    clock_catch_up_date();
    if (!takes_turns(t))
        return;
    describe(t);
    free_other_threads(t);
    timers_forget(t, TIMER_POSIX);
    queue_tell(NEWS_FILES | NEWS_PROCESSES);
    turns_can_end = timer_find(t, TIMER_ALARM, 0);
    FOR_SLOTS (each)
        turns_can_end |= each->state && each != slot_of(t);
}

struct turns_handover turns_before_exec(struct thread *t)
{
    if (takes_turns(t)) {
        timers_hand_back(t, TIMER_DESCRIPTOR);
        slot_of(t)->cpu_time += t->process->turns.ended_time;
        t->process->turns.ended_time = 0;
    }
    return (struct turns_handover){t->turn.slot, t->process->turns.pid_space, t->turn.cpus,
                                   t->process->turns.is_free};
}

void turns_before_native_exec(struct thread *t)
{
    if (!takes_turns(t))
        return;

    const struct timer *alarm = timer_find(t, TIMER_ALARM, 0);

    slot_of(t)->may_block = true;
    if (alarm && alarm->deadline != NEVER)
        timer_set_in_kernel(alarm, time_until(alarm->deadline) + 1, alarm->interval);
}

void turns_after_native_exec(struct thread *t)
{
    if (!takes_turns(t))
        return;

    struct timer *alarm = timer_find(t, TIMER_ALARM, 0);

    slot_of(t)->may_block = false;
    if (alarm)
        timer_arm_late(alarm);
}

void turns_before_clone(struct thread *t, uint64_t flags, uint32_t process)
{
    t->turn.child_slot = takes_turns(t) ? slot_create() : 0;
    if (!t->turn.child_slot) {
        turns_set_free(t);
        return;
    }
    turns_allow_ending();
    journal_note(SIM_TOOK_TURNS);
    slot_of(t)->may_block = flags & CLONE_VFORK;
    turn_table->slots[t->turn.child_slot].process = process;
    turn_table->slots[t->turn.child_slot].pid_space = t->process->turns.pid_space;
}

void turns_after_clone(struct thread *t, uint64_t flags, int result)
{
    if (!t->turn.child_slot)
        return;

    struct slot *child = &turn_table->slots[t->turn.child_slot];

    t->turn.child_slot = 0;
    slot_of(t)->may_block = false;
    if (result < 0) {
        __atomic_store_n(&child->state, SLOT_FREE, __ATOMIC_SEQ_CST);
        return;
    }
    /* The child may be killed before it has said who it is. */
    __sync_bool_compare_and_swap(&child->pid, 0, flags & CLONE_THREAD ? t->process->pid : result);
    __sync_bool_compare_and_swap(&child->tid, 0, result);
}

void turns_begin_child(struct thread *t)
{
    struct process_turns *process = &t->process->turns;

    t->turn = (struct turn_state){.slot = t->turn.child_slot, .cpus = t->turn.cpus};
    if (!takes_turns(t))
        return;
    if (!(t->birth.flags & CLONE_VM))
        process->memory = t->process->serial;
    if (!(t->birth.flags & CLONE_THREAD)) {
        process->ended_time = 0;
        if (SYSCALL(getppid, 0) == 0)
            process->pid_space = t->process->serial;
    }
    describe(t);
    turns_begin(t);
}

static void leave(struct thread *t, int tid)
{
    if (turn_table->holder == t->turn.slot)
        turn_table->leaver = (struct leaver){t->process->pid, tid, t->process->turns.pid_space};
    queue_tell(tid ? NEWS_PROCESSES : NEWS_FILES | NEWS_PROCESSES);
    turns_leave(t);
}

void turns_end_thread(struct thread *t)
{
    if (takes_turns(t))
        leave(t, t->tid);
}

void turns_end_process(struct thread *t)
{
    if (!takes_turns(t))
        return;

    int parent = (int)SYSCALL(getppid, 0);

    t->process->turns.has_ended = true;
    clock_account(t);
    /* A child may have inherited the descriptor. */
    timers_hand_back(t, TIMER_DESCRIPTOR);
    timers_forget(t, 0);
    free_other_threads(t);
    if (parent)
        slots_expect_signal(parent, 0);
    leave(t, 0);
}

void turns_after_signal(struct thread *t, int pid, int tid, int signal)
{
    bool is_known = false;

    FOR_SLOTS (each) {
        if (!each->state || each->pid != pid || each->pid_space != t->process->turns.pid_space)
            continue;
        is_known = true;
        if ((signal != SIGKILL && signal != SIGSTOP) || each->process == t->process->serial)
            continue;
        journal_note(SIM_LOST_ORDER);
        slots_send_away(each->process);
    }
    if (signal == SIGCONT)
        FOR_SLOTS (each)
            if (each->state == SLOT_AWAY)
                slot_ring(each);
    if (signal == SIGKILL || signal == SIGSTOP || signal == SIGCONT)
        queue_tell(NEWS_PROCESSES);
    if (signal == SIGKILL || signal == SIGSTOP)
        return;
    slots_expect_signal(is_known ? pid : 0, tid);
    watch_signals(t);
}
