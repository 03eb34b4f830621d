#include "translator/turns/watch.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/wait.h>
#include <time.h>

#include "translator/turns/clock.h"

#define FIRST_GAP (20 * MILLISECOND)
#define LAST_GAP (500 * MILLISECOND)
/* How long the holder may make no progress: if it sleeps, and if it has a reason. */
#define PATIENCE (100 * MILLISECOND)
#define LONG_PATIENCE (10 * SECOND)

enum { STATE_UNKNOWN = '?', STATE_GONE = 'X' };

/* Returns the letter of ps for the thread's state. */
static char state_of(int pid, int tid)
{
    char text[80] = "", *end = put_number(put_text(text, "/proc/"), (uint64_t)pid);

    if (SYSCALL(tgkill, pid, tid, 0) == -ESRCH)
        return STATE_GONE;
    put_text(put_number(put_text(end, "/task/"), (uint64_t)tid), "/stat");

    long fd = SYSCALL(openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    long size = SYSCALL(read, fd, text, sizeof(text));

    SYSCALL(close, fd);
    /* It follows the name, which is in brackets and can hold any character. */
    for (long at = size - 3; at > 0; at--)
        if (text[at] == ')')
            return text[at + 2];
    return STATE_UNKNOWN;
}

/* For a thread of another pid namespace, nothing can be found out. */
static char state_of_slot(const struct thread *t, const struct slot *slot)
{
    if (!slot->tid || slot->pid_space != t->process->turns.pid_space)
        return STATE_UNKNOWN;
    return state_of(slot->pid, slot->tid);
}

static bool is_dead_or_stopped(char state)
{
    return state == STATE_GONE || state == 'Z' || state == 'T' || state == 't';
}

/* Once the order is lost, there is nothing to gain from patience. */
static uint64_t first_gap(void)
{
    enum { WATCHERS_PER_GAP = 64 };
    uint64_t gap = turn_table->has_lost_turn ? MILLISECOND : FIRST_GAP;

    return MIN(gap * (1 + turn_table->slot_count / WATCHERS_PER_GAP), LAST_GAP);
}

struct watch watch_begin(void)
{
    return (struct watch){turn_table->beat, first_gap()};
}

static bool is_stuck(struct watch *watch, const struct thread *t, struct slot *holder)
{
    bool has_reason = turn_table->holder_sleeps || !holder->tid ||
                      journal_header()->mailbox.state != SIM_MAILBOX_FREE;
    char state = state_of_slot(t, holder);

    if (is_dead_or_stopped(state) || holder->may_block)
        return true;
    if (has_reason || state == 'R' || (state == 'D' && !turn_table->has_lost_turn))
        return watch->stalled >= LONG_PATIENCE;
    /* Whoever gave it the turn may have been held up before waking it. */
    if (watch->has_rung)
        return true;
    watch->has_rung = true;
    slot_ring(holder);
    return false;
}

bool watch_is_turn_lost(struct watch *watch, const struct thread *t, struct slot *holder)
{
    if (watch->beat != turn_table->beat) {
        *watch = (struct watch){turn_table->beat, MIN(2 * watch->gap, LAST_GAP)};
        return false;
    }
    watch->stalled += watch->gap;
    if (holder->state == SLOT_FREE || holder->state == SLOT_AWAY)
        return watch->stalled >= FIRST_GAP;
    if (watch->stalled < PATIENCE && !turn_table->has_lost_turn)
        return false;
    return is_stuck(watch, t, holder);
}

static void await_process(int pid)
{
    struct pollfd process = {(int)system_call(CALL_PIDFD_OPEN, pid, 0, 0, 0, 0, 0), POLLIN};
    struct timespec left = {.tv_sec = 2};
    siginfo_t info;

    if (process.fd < 0)
        return;
    while (SYSCALL(ppoll, &process, 1, &left) == -EINTR)
        continue;
    SYSCALL(close, process.fd);
    /* The kernel sends SIGCHLD after it has woken pidfds, under a lock that this call takes. */
    SYSCALL(waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT);
}

static bool has_ended(int pid, int tid)
{
    /* The first thread stays as a zombie until the others have ended too. */
    if (tid != pid)
        return SYSCALL(tgkill, pid, tid, 0) < 0;

    char state = state_of(pid, tid);
    return state == 'Z' || state == STATE_GONE || state == STATE_UNKNOWN;
}

static void await_thread(int pid, int tid)
{
    enum { YIELDS = 50, SLEEPS = 10000 };

    for (unsigned i = 0; i < YIELDS + SLEEPS && !has_ended(pid, tid); i++) {
        if (i < YIELDS)
            SYSCALL(sched_yield, 0);
        else
            real_sleep(50 * MICROSECOND);
    }
}

void watch_signals(const struct thread *holder)
{
    const struct timespec gap = {.tv_nsec = FIRST_GAP};
    struct slot *own = slot_of(holder);
    uint64_t waited = 0;

    turn_table->holder_sleeps = true;
    FOR_SLOTS (each) {
        if (!each->expects_signal)
            continue;
        each->expects_signal = false;
        if (each == own)
            continue;
        __atomic_store_n(&each->is_asked, true, __ATOMIC_SEQ_CST);
        slot_ring(each);
        while (waited < LAST_GAP) {
            uint32_t bell = __atomic_load_n(&own->bell, __ATOMIC_SEQ_CST);

            if (!__atomic_load_n(&each->is_asked, __ATOMIC_SEQ_CST) || !slot_is_in_order(each))
                break;
            if (SYSCALL(futex, &own->bell, FUTEX_WAIT, bell, &gap) != -ETIMEDOUT)
                continue;
            if (is_dead_or_stopped(state_of_slot(holder, each)))
                break;
            waited += FIRST_GAP;
        }
    }
    turn_table->beat++;
    turn_table->holder_sleeps = false;
}

void watch_leaver(const struct thread *holder)
{
    struct leaver leaver = turn_table->leaver;

    if (!leaver.pid)
        return;
    turn_table->leaver.pid = 0;
    if (leaver.pid_space != holder->process->turns.pid_space)
        return;
    turn_table->holder_sleeps = true;
    if (leaver.tid)
        await_thread(leaver.pid, leaver.tid);
    else
        await_process(leaver.pid);
    watch_signals(holder);
}
