#include "translator/turns/clock.h"

#include <sys/resource.h>
#include <time.h>

/* Below any machine's uptime, so that time does not go back for a program that goes on natively. */
#define START (10 * SECOND)
/* A reading of the real clock costs a system call, so this much gain is let through. */
#define SLACK (100 * MICROSECOND)
#define MAX_UNSEEN_GAIN ((int64_t)(5 * MILLISECOND))
#define MAX_DATE_LAG ((int64_t)(5 * SECOND))

/* The limit is for a rep instruction that is meant to end by a fault. */
#define MAX_REPEATED (4096 * MIB)

enum { REPEATED_BYTES_PER_INSTRUCTION = 32 };

uint64_t real_time(int id)
{
    struct timespec time = {0};

    SYSCALL(clock_gettime, id, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

void real_sleep(uint64_t nanoseconds)
{
    struct timespec time = {(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};

    SYSCALL(clock_nanosleep, CLOCK_MONOTONIC, 0, &time);
}

void clock_start(void)
{
    turn_table->now = turn_table->paced = START;
    turn_table->lag = (int64_t)(real_time(CLOCK_MONOTONIC) - START);
    clock_catch_up_date();
}

void clock_account(struct thread *t)
{
    struct turn_state *turn = &t->turn;
    uint64_t work = (uint64_t)MAX(turn->work - turn->accounted, 0) +
                    MIN(turn->repeated, MAX_REPEATED) / REPEATED_BYTES_PER_INSTRUCTION;
    uint64_t picoseconds = work * settings.turns.picoseconds + turn->fraction;

    turn->accounted = turn->work;
    turn->repeated %= REPEATED_BYTES_PER_INSTRUCTION;
    turn->used += work;
    turn->total += work;
    turn->fraction = picoseconds % 1000;
    if (!turn->slot)
        return;
    slot_of(t)->cpu_time += picoseconds / 1000;
    __atomic_add_fetch(&turn_table->now, picoseconds / 1000, __ATOMIC_RELAXED);
    turn_table->beat++;
}

uint64_t clock_by_real_time(void)
{
    return real_time(CLOCK_MONOTONIC) - (uint64_t)turn_table->lag;
}

static void pace(const struct thread *t, int64_t allowed_gain)
{
    int64_t gain;

    /* The real time that passes while all wait is what brings the next deadline. */
    if (turn_table->is_idle)
        return;
    while ((gain = (int64_t)(clock_now() - clock_by_real_time())) > allowed_gain &&
           !t->has_signal && !settings.turns.may_gain) {
        turn_table->holder_sleeps = true;
        real_sleep(MIN((uint64_t)gain, SECOND / 4));
        turn_table->holder_sleeps = false;
        turn_table->beat++;
    }
    turn_table->lag += settings.turns.may_gain ? -gain : MAX(-gain, 0);
    turn_table->paced = clock_now();
    turn_table->has_gained = gain > 0 && !settings.turns.may_gain;
}

void clock_pace(const struct thread *t)
{
    pace(t, 0);
}

void clock_pace_later(const struct thread *t)
{
    pace(t, MAX_UNSEEN_GAIN);
}

void clock_advance_to(uint64_t time)
{
    uint64_t now = clock_now();

    if (time > now)
        __atomic_add_fetch(&turn_table->now, time - now, __ATOMIC_RELAXED);
}

void clock_jump_to(uint64_t time)
{
    if (time <= clock_now())
        return;
    clock_advance_to(time);
    turn_table->lag = MIN(turn_table->lag, (int64_t)(real_time(CLOCK_MONOTONIC) - time));
}

void clock_follow_kernel(struct thread *t)
{
    /* The clock then advances by a tenth of the system time, at its usual rate. */
    enum { CRAWL = 100, SYSTEM_NANOSECONDS_PER_INSTRUCTION = 5 };
    uint64_t passed = clock_now() - t->turn.kernel.clock;
    struct rusage usage = {0};

    if (passed < SLACK || SYSCALL(getrusage, RUSAGE_THREAD, &usage) < 0)
        return;

    uint64_t system_time =
        (uint64_t)usage.ru_stime.tv_sec * SECOND + (uint64_t)usage.ru_stime.tv_usec * MICROSECOND;
    uint64_t spent = system_time - t->turn.kernel.system_time;

    t->turn.kernel.slow_time = spent / CRAWL > passed ? t->turn.kernel.slow_time + spent : 0;
    if (t->turn.kernel.slow_time > SECOND) {
        journal_note(SIM_WAITED_OUTSIDE);
        clock_jump_to(clock_now() + spent / SYSTEM_NANOSECONDS_PER_INSTRUCTION *
                                        settings.turns.picoseconds / 1000);
    }
    t->turn.kernel.clock = clock_now();
    t->turn.kernel.system_time = system_time;
}

uint64_t clock_read(struct thread *t)
{
    if (!t->turn.slot) {
        clock_advance_to(clock_by_real_time());
    } else if (clock_now() - turn_table->paced >= SLACK) {
        clock_pace_later(t);
        clock_follow_kernel(t);
    }
    return clock_now();
}

uint64_t clock_read_counter(struct thread *t)
{
    /* The loader of every program reads it a few times, and does nothing with that. */
    enum { LOADERS_READINGS = 16 };
    static unsigned readings;

    if (++readings == LOADERS_READINGS)
        journal_note(SIM_USED_CLOCK);
    return clock_read(t);
}

int64_t clock_date_offset(void)
{
    if (turn_table->lag - turn_table->date_lag > MAX_DATE_LAG)
        clock_catch_up_date();
    return turn_table->date_offset;
}

void clock_catch_up_date(void)
{
    int64_t offset = (int64_t)(real_time(CLOCK_REALTIME) - clock_now());

    turn_table->date_offset = MAX(turn_table->date_offset, offset);
    turn_table->date_lag = turn_table->lag;
}
