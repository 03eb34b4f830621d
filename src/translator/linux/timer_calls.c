#include "translator/linux/timer_calls.h"

#include <sys/time.h>
#include <time.h>

#include "translator/base/user.h"
#include "translator/linux/clock_calls.h"
#include "translator/linux/ordered_wait.h"
#include "translator/turns/clock.h"
#include "translator/turns/lifetime.h"
#include "translator/turns/timers.h"

/* A setting is two structs of this size: the interval, and then the time until it fires. */
enum { HALF = sizeof(struct timespec), KNOWN_TIMERS = 1 << 15 };

/* A bit for each id of timer_create whose clock tells the time. The rest are left to the kernel. */
static uint8_t timers_by_clock[KNOWN_TIMERS / 8];

static enum timer_kind kind_of(long number)
{
    if (number == SYS_setitimer || number == SYS_getitimer)
        return TIMER_ALARM;
    return number == SYS_timer_settime || number == SYS_timer_gettime ? TIMER_POSIX
                                                                      : TIMER_DESCRIPTOR;
}

static uint64_t unit_of(enum timer_kind kind)
{
    return kind == TIMER_ALARM ? MICROSECOND : 1;
}

static uint64_t time_left(const struct timer *timer)
{
    if (timer->deadline == NEVER)
        return 0;

    uint64_t left = time_until(timer->deadline);
    return MAX(left, unit_of(timer->kind));
}

static void write_setting(uint64_t address, const struct timer *timer)
{
    duration_write(address, unit_of(timer->kind), timer->interval);
    duration_write(address + HALF, unit_of(timer->kind), time_left(timer));
}

static bool runs_by_clock(enum timer_kind kind, int id)
{
    if (kind == TIMER_ALARM)
        return id == ITIMER_REAL;
    return kind == TIMER_DESCRIPTOR ||
           ((unsigned)id < KNOWN_TIMERS && timers_by_clock[id / 8] >> id % 8 & 1);
}

static void arm(struct thread *t, struct timer *old, struct timer setting)
{
    if (old)
        old->process = 0;
    if (setting.deadline == NEVER)
        return;

    struct timer *timer = takes_turns(t) ? timer_add(t, setting.kind, setting.id) : NULL;
    if (!timer) {
        journal_note(SIM_WAITED_OUTSIDE);
        timer_hand_back(&setting);
        return;
    }
    timer->deadline = setting.deadline;
    timer->interval = setting.interval;
    journal_note(SIM_USED_CLOCK);
    turns_allow_ending();
    clock_pace(t);
    timer_start(timer);
    timers_fire(t);
}

long timer_call_alarm(const struct system_call *call)
{
    struct timer *timer = timer_find(call->thread, TIMER_ALARM, ITIMER_REAL);
    uint64_t seconds = (uint32_t)call->arguments[0], left = timer ? time_left(timer) : 0;
    long result = call_at_once(call->number, (uint64_t[6]){0});

    clock_read(call->thread);
    arm(call->thread, timer,
        (struct timer){.kind = TIMER_ALARM,
                       .deadline = seconds ? clock_now() + seconds * SECOND : NEVER});
    return left ? (long)MAX((left + SECOND / 2) / SECOND, 1) : result;
}

/* The call does not say by which clock a time is. The two are decades apart. */
static int clock_of(uint64_t time)
{
    return time >= (uint64_t)clock_date_offset() / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

long timer_call_set(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    struct timer setting = {.kind = kind_of(call->number), .id = (int)a[0], .deadline = NEVER};
    unsigned place = setting.kind == TIMER_ALARM ? 1 : 2;
    bool is_absolute = setting.kind != TIMER_ALARM && a[1] & TIMER_ABSTIME;
    uint64_t time = 0, unit = unit_of(setting.kind), disarmed[4] = {0}, changed[6];

    if (!runs_by_clock(setting.kind, setting.id)) {
        journal_note(SIM_WAITED_OUTSIDE);
        return call_as_it_is(call);
    }
    if (a[place] ? !duration_read(a[place], unit, &setting.interval) ||
                       !duration_read(a[place] + HALF, unit, &time)
                 : setting.kind != TIMER_ALARM)
        return call_as_it_is(call);
    memcpy(changed, a, sizeof(changed));
    changed[place] = (uint64_t)disarmed;

    struct timer *old = timer_find(call->thread, setting.kind, setting.id);
    long result = arch_syscall(call->number, changed);

    if (result < 0)
        return result;
    if (old && a[place + 1])
        write_setting(a[place + 1], old);
    clock_read(call->thread);
    if (time)
        setting.deadline =
            MIN(deadline_of(is_absolute ? clock_of(time) : NO_CLOCK, time), INT64_MAX);
    arm(call->thread, old, setting);
    return 0;
}

long timer_call_get(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    const struct timer *timer = timer_find(call->thread, kind_of(call->number), (int)a[0]);

    if (timer)
        timers_fire(call->thread);

    long result = call_at_once(call->number, a);
    if (result == 0 && timer)
        write_setting(a[1], timer);
    return result;
}

long timer_call_create(const struct system_call *call)
{
    long result = call_as_it_is(call);
    unsigned id;

    if (result == 0 && user_read(&id, call->arguments[2], sizeof(id)) && id < KNOWN_TIMERS) {
        timers_by_clock[id / 8] &= ~(1 << id % 8);
        timers_by_clock[id / 8] |= clock_tells_time((int)call->arguments[0]) << id % 8;
    }
    return result;
}

long timer_call_getoverrun(const struct system_call *call)
{
    const struct timer *timer = timer_find(call->thread, TIMER_POSIX, (int)call->arguments[0]);

    return timer ? timer->overrun : call_as_it_is(call);
}

long timer_call_delete(const struct system_call *call)
{
    struct timer *timer = timer_find(call->thread, TIMER_POSIX, (int)call->arguments[0]);
    long result = call_as_it_is(call);

    if (result == 0 && timer)
        timer->process = 0;
    return result;
}
