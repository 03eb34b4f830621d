#include "translator/turns/timers.h"

#include <sys/time.h>
#include <time.h>

#include "translator/turns/clock.h"
#include "translator/turns/watch.h"

#define LATE (2 * SECOND)
/* The kernel's interval for the timerfd of the first row: some 36 years. */
#define FIRST_MARK (UINT64_C(1) << 60)

static bool is_of(const struct timer *timer, const struct thread *t, enum timer_kind kind)
{
    return timer->process == t->process->serial && (!kind || timer->kind == kind);
}

static uint64_t mark_of(const struct timer *timer)
{
    if (timer->kind != TIMER_DESCRIPTOR || timer->deadline == NEVER)
        return 0;
    return FIRST_MARK + (uint64_t)(timer - turn_table->timers);
}

static struct timer *find_by_mark(int fd)
{
    uint64_t setting[4] = {0};

    SYSCALL(timerfd_gettime, fd, setting);

    uint64_t row = setting[0] * SECOND + setting[1] - FIRST_MARK;
    return row < MAX_TIMERS && turn_table->timers[row].process ? &turn_table->timers[row] : NULL;
}

struct timer *timer_find(const struct thread *t, enum timer_kind kind, int id)
{
    FOR_TIMERS(each)
    {
        if (kind == TIMER_DESCRIPTOR && each->kind == kind && each->process)
            return find_by_mark(id);
        if (is_of(each, t, kind) && each->id == id)
            return each;
    }
    return NULL;
}

struct timer *timer_add(struct thread *t, enum timer_kind kind, int id)
{
    for (uint32_t i = 0; i < MAX_TIMERS; i++) {
        struct timer *timer = &turn_table->timers[i];

        if (timer->process)
            continue;
        *timer = (struct timer){t->process->serial, kind, id, .deadline = NEVER};
        turn_table->timer_count = MAX(turn_table->timer_count, i + 1);
        return timer;
    }
    return NULL;
}

void timer_set_in_kernel(const struct timer *timer, uint64_t value, uint64_t interval)
{
    uint64_t unit = timer->kind == TIMER_ALARM ? MICROSECOND : 1, per_second = SECOND / unit;

    value = (value + unit - 1) / unit;
    interval /= unit;

    /* struct itimerval and struct itimerspec differ only in their unit. */
    uint64_t setting[] = {interval / per_second, interval % per_second, value / per_second,
                          value % per_second};
    if (timer->kind == TIMER_ALARM)
        SYSCALL(setitimer, ITIMER_REAL, setting);
    else if (timer->kind == TIMER_POSIX)
        SYSCALL(timer_settime, timer->id, 0, setting);
    else
        SYSCALL(timerfd_settime, timer->id, 0, setting);
}

static bool is_armed_late(const struct timer *timer)
{
    return timer->deadline != NEVER &&
           (timer->kind == TIMER_ALARM || (timer->kind == TIMER_POSIX && !timer->expirations));
}

void timer_arm_late(struct timer *timer)
{
    timer->lag = turn_table->lag;
    if (is_armed_late(timer))
        timer_set_in_kernel(timer, time_until(timer->deadline) + LATE, 0);
}

void timer_start(struct timer *timer)
{
    if (timer->kind == TIMER_DESCRIPTOR)
        timer_set_in_kernel(timer, 0, mark_of(timer));
    timer_arm_late(timer);
}

static bool is_pending_in_kernel(const struct timer *timer)
{
    uint64_t setting[4] = {0};
    struct {
        int fd;
        short events, happened;
    } descriptor = {timer->id, 1};

    if (timer->kind == TIMER_DESCRIPTOR)
        return SYSCALL(ppoll, &descriptor, 1, setting) == 0;
    if (timer->kind == TIMER_ALARM)
        SYSCALL(getitimer, ITIMER_REAL, setting);
    else
        SYSCALL(timer_gettime, timer->id, setting);
    return setting[2] || setting[3];
}

/*
 * Whether a thread has the timer's signal from the kernel, and will handle it in its next turn.
 * The state of a thread is never freed, so this needs no lock.
 */
static bool is_signal_held(const struct timer *timer)
{
    FOR_THREADS (each)
        if (timer->kind == TIMER_POSIX && each->has_signal && each->held.info.si_code == SI_TIMER &&
            each->held.info.si_timerid == timer->id && each->process->serial == timer->process)
            return true;
    return false;
}

static void fire(const struct thread *t, struct timer *timer)
{
    enum { MAX_LOOKS = 100000 };
    uint64_t times = timer->interval ? (clock_now() - timer->deadline) / timer->interval + 1 : 1;

    timer->deadline =
        timer->interval ? time_after(timer->deadline, times * timer->interval) : NEVER;
    timer->expirations += times;
    if (is_signal_held(timer))
        return;
    timer_set_in_kernel(timer, 1, mark_of(timer));
    /* getitimer rounds a last fraction of a microsecond down to 0. */
    for (uint64_t end = real_time(CLOCK_MONOTONIC) + MICROSECOND;
         real_time(CLOCK_MONOTONIC) <= end;)
        pause_in_spin_loop();
    for (unsigned i = 0; i < MAX_LOOKS && is_pending_in_kernel(timer); i++)
        pause_in_spin_loop();
    timer_arm_late(timer);
    turn_table->news |= NEWS_FILES;
    if (timer->kind != TIMER_DESCRIPTOR) {
        slots_expect_signal(t->process->pid, 0);
        watch_signals(t);
    } else if (timer->deadline == NEVER) {
        timer->process = 0;
    }
}

static void put_off(struct timer *timer)
{
    if (!is_pending_in_kernel(timer)) {
        journal_note(SIM_LOST_ORDER);
        timer->deadline = timer->interval ? time_after(clock_now(), timer->interval) : NEVER;
    }
    timer_arm_late(timer);
}

void timers_fire(const struct thread *t)
{
    FOR_TIMERS(each)
    {
        if (!is_of(each, t, 0) || each->deadline == NEVER)
            continue;
        clock_pace(t);
        if (is_armed_late(each) && turn_table->lag - each->lag > (int64_t)LATE / 4)
            put_off(each);
        if (each->deadline <= clock_now())
            fire(t, each);
    }
}

void timer_take_signal(const struct thread *t, int id, int *overrun)
{
    struct timer *timer = takes_turns(t) ? timer_find(t, TIMER_POSIX, id) : NULL;

    if (!timer || !timer->expirations)
        return;
    *overrun = timer->overrun = (int)MIN(timer->expirations - 1, INT32_MAX);
    timer->expirations = 0;
    timer_arm_late(timer);
}

void timer_hand_back(struct timer *timer)
{
    uint64_t now = clock_now();

    /* Arming it anew would take away an expiration that the kernel still keeps for the program. */
    if (timer->deadline != NEVER && timer->kind != TIMER_ALARM && timer->expirations &&
        !is_signal_held(timer))
        timer->deadline = now;
    if (timer->deadline != NEVER)
        timer_set_in_kernel(timer, MAX(timer->deadline, now + 1) - now, timer->interval);
    timer->process = 0;
}

void timers_hand_back(const struct thread *t, enum timer_kind kind)
{
    FOR_TIMERS(each)
    if (is_of(each, t, kind))
        timer_hand_back(each);
}

void timers_forget(const struct thread *t, enum timer_kind kind)
{
    FOR_TIMERS(each)
    if (is_of(each, t, kind))
        each->process = 0;
}
