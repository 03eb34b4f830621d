#include "translator/turns/turns.h"

#include <linux/futex.h>
#include <time.h>

#include "translator/turns/affinity.h"
#include "translator/turns/clock.h"
#include "translator/turns/queue.h"
#include "translator/turns/timers.h"
#include "translator/turns/watch.h"

/* The first look for a loop that spins comes this early in a turn. */
enum { FIRST_LIMIT = 1000 };

static uint32_t holder(void)
{
    uint32_t index = __atomic_load_n(&turn_table->holder, __ATOMIC_SEQ_CST);

    return index < slot_capacity ? index : 0;
}

static bool move_turn(uint32_t from, uint32_t to)
{
    turn_table->beat++;
    return __sync_bool_compare_and_swap(&turn_table->holder, from, to);
}

static void give_turn(const struct thread *t, struct slot *next)
{
    if (next != slot_of(t) && move_turn(t->turn.slot, slot_index(next)))
        slot_ring(next);
}

/* For a thread that then waits. The next one may preempt it at once, so it is pinned first. */
static void pass_turn(struct thread *t, struct slot *next)
{
    if (next != slot_of(t))
        affinity_pin(t);
    give_turn(t, next);
}

/* For a thread that will not be there to keep watch. One that waits does so if none can run. */
static void give_up_turn(const struct thread *t)
{
    if (holder() != t->turn.slot)
        return;

    struct slot *next = queue_first(t);
    FOR_SLOTS (each)
        if (!next && each->state == SLOT_WAITING)
            next = each;
    if (next) {
        give_turn(t, next);
        return;
    }
    move_turn(t->turn.slot, 0);
    FOR_SLOTS (each)
        if (each->state == SLOT_RETURNING)
            slot_ring(each);
}

void turns_leave(struct thread *t)
{
    if (!takes_turns(t))
        return;
    t->process->turns.ended_time += slot_of(t)->cpu_time;
    __atomic_store_n(&slot_of(t)->state, SLOT_AWAY, __ATOMIC_SEQ_CST);
    give_up_turn(t);
    __atomic_store_n(&slot_of(t)->state, SLOT_FREE, __ATOMIC_SEQ_CST);
    t->turn.slot = 0;
}

/* Returns whether the time ran out. */
static bool sleep_on_bell(const struct thread *t, uint32_t seen, uint64_t duration)
{
    struct timespec time = {(time_t)(duration / SECOND), (long)(duration % SECOND)};
    uint64_t bell = (uint64_t)&slot_of(t)->bell;

    /* The first way notices a signal that comes just before the call. */
    if (!t->has_signal)
        return arch_syscall(SYS_futex, (uint64_t[6]){bell, FUTEX_WAIT, seen, (uint64_t)&time}) ==
               -ETIMEDOUT;
    return SYSCALL(futex, bell, FUTEX_WAIT, seen, &time) == -ETIMEDOUT;
}

/* The thread holds the turn, and cannot use it. */
static void find_next_holder(struct thread *t, uint32_t bell)
{
    struct slot *next = queue_first(t);

    if (next) {
        pass_turn(t, next);
        return;
    }

    uint64_t duration = queue_idle(t);
    if (!duration)
        return;
    turn_table->holder_sleeps = true;
    sleep_on_bell(t, bell, MIN(duration, SECOND));
    turn_table->beat++;
    turn_table->holder_sleeps = false;
}

static void take_lost_turn(const struct thread *t, uint32_t from)
{
    struct slot *loser = &turn_table->slots[from];

    if (!move_turn(from, t->turn.slot))
        return;
    turn_table->has_lost_turn = true;
    turn_table->holder_sleeps = false;
    journal_note(SIM_LOST_ORDER);
    queue_tell(NEWS_FILES | NEWS_PROCESSES);
    /* Whatever has killed or stopped it has done the same to the rest of its process. */
    if (loser->process != t->process->serial) {
        slots_send_away(loser->process);
    } else if (slot_is_in_order(loser)) {
        loser->is_woken = true;
        __atomic_store_n(&loser->state, SLOT_AWAY, __ATOMIC_SEQ_CST);
    }
}

/* Tells the holder of what only the thread itself can know. */
static void report_to_holder(const struct thread *t)
{
    struct slot *slot = slot_of(t);
    bool has_news = slot->state == SLOT_AWAY &&
                    __sync_bool_compare_and_swap(&slot->state, SLOT_AWAY, SLOT_RETURNING);

    if (has_news)
        slot->place = turn_table->tickets + 1;
    if (slot->is_asked) {
        /* A signal that another CPU has sent is sure to have arrived when a system call returns. */
        SYSCALL(getpid, 0);
        __atomic_store_n(&slot->is_asked, false, __ATOMIC_SEQ_CST);
        has_news = true;
    }
    if (t->has_signal && !slot->has_signal)
        has_news = slot->has_signal = true;
    if (has_news && holder() != t->turn.slot)
        slot_ring(&turn_table->slots[holder()]);
}

/* Returns false if the thread takes no more turns. */
static bool await_turn(struct thread *t)
{
    struct slot *slot = slot_of(t);
    struct watch watch = watch_begin();

    while (!t->process->turns.is_free) {
        uint32_t bell = __atomic_load_n(&slot->bell, __ATOMIC_SEQ_CST);

        /* Another thread has ended the process, and the slot may be someone else's already. */
        while (t->process->turns.has_ended)
            real_sleep(SECOND);
        report_to_holder(t);

        uint32_t current = holder();
        if (current == t->turn.slot || (!current && move_turn(0, t->turn.slot))) {
            watch_leaver(t);
            if (slot->state == SLOT_READY)
                return true;
            find_next_holder(t, bell);
            continue;
        }
        affinity_pin(t);
        if (sleep_on_bell(t, bell, watch.gap) && current &&
            watch_is_turn_lost(&watch, t, &turn_table->slots[current]))
            take_lost_turn(t, current);
    }
    turns_leave(t);
    return false;
}

void turns_set_limit(struct thread *t, uint64_t instructions)
{
    t->turn.work = t->turn.accounted = (int64_t)(t->turn.used - instructions);
}

void turns_begin(struct thread *t)
{
    t->turn.used = t->turn.spin.looks = 0;
    turns_set_limit(t, FIRST_LIMIT);

    bool has_turn = await_turn(t);

    affinity_restore(t);
    if (!has_turn)
        return;

    struct slot *slot = slot_of(t);

    turn_table->beat++;
    timers_fire(t);
    slot->has_signal = false;
    t->turn.waited += slot->waited;
    slot->waited = 0;
}

void turns_hold(struct thread *t)
{
    clock_account(t);
    if (takes_turns(t) && (holder() != t->turn.slot || slot_of(t)->state != SLOT_READY ||
                           t->process->turns.is_free || turn_table->leaver.pid))
        turns_begin(t);
}

void turns_yield(struct thread *t)
{
    queue_update(t);
    slot_of(t)->place = ++turn_table->tickets;

    struct slot *next = queue_first(t);
    if (next)
        pass_turn(t, next);
    turns_begin(t);
}

void turns_wait(struct thread *t, uint64_t deadline, unsigned awaits)
{
    struct slot *slot = slot_of(t);

    /* The thread has seen the news so far, so that is spread before it begins to wait. */
    if (turn_table->news)
        queue_update(t);
    slot->deadline = deadline;
    slot->awaits = (uint8_t)awaits;
    slot->is_spinning = false;
    __sync_bool_compare_and_swap(&slot->state, SLOT_READY, SLOT_WAITING);
    turns_begin(t);
}

void turns_end_wait(struct thread *t)
{
    if (!takes_turns(t))
        return;
    queue_end_idle();
    slot_of(t)->deadline = NEVER;
    slot_of(t)->futex = slot_of(t)->pipe = 0;
}

struct absence turns_go_away(struct thread *t)
{
    clock_pace(t);
    timers_hand_back(t, 0);
    journal_note(SIM_WAITED_OUTSIDE);
    queue_tell(NEWS_FILES);
    __atomic_store_n(&slot_of(t)->state, SLOT_AWAY, __ATOMIC_SEQ_CST);

    struct absence absence = {clock_now(), real_time(CLOCK_MONOTONIC)};
    give_up_turn(t);
    return absence;
}

void turns_come_back(struct thread *t, struct absence absence)
{
    uint64_t time = absence.time + (real_time(CLOCK_MONOTONIC) - absence.real);

    turns_begin(t);
    turns_end_wait(t);
    /* The call may have had a timeout, which the program expects to see on the clock. */
    clock_jump_to(time);
    clock_catch_up_date();
    queue_tell(NEWS_FILES);
}

void turns_set_free(struct thread *t)
{
    if (!turn_table)
        return;
    if (!t->process->turns.is_free) {
        t->process->turns.is_free = true;
        journal_note(SIM_LOST_ORDER);
        timers_hand_back(t, 0);
        slots_send_away(t->process->serial);
    }
    turns_leave(t);
}
