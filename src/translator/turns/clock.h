/*
 * The clock that follows the work. It counts nanoseconds, from the same start in every run.
 *
 * It advances with the work of any thread, and jumps to the first deadline when all threads
 * wait. Nothing outside the tree ever sees it gain on real time: `lag` is how far it is behind, and
 * only grows. So whatever lasts a second by this clock really lasts a second or more.
 * The exception is a clock that hwcount has sped up for a benchmark framework (`may_gain`).
 *
 * The date is this clock plus an offset. Where the program could notice that it lags, it is set
 * forward to the real date.
 */
#pragma once

#include "translator/turns/table.h"

/* What the kernel's clock with this id says, in nanoseconds. */
uint64_t real_time(int id);
void real_sleep(uint64_t nanoseconds);

void clock_start(void);
/* Adds the work that the thread has done since the last time. */
void clock_account(struct thread *thread);
/* Sleeps if the clock has gained on real time. A signal ends that. */
void clock_pace(const struct thread *thread);
/*
 * The same where nothing outside is concerned. A short sleep costs much CPU time, so a small gain
 * is only noted in `has_gained`. Whoever next deals with the outside must then call clock_pace().
 */
void clock_pace_later(const struct thread *thread);
/* The time for the program to read. */
uint64_t clock_read(struct thread *thread);
/* The same, for an instruction that reads it. */
uint64_t clock_read_counter(struct thread *thread);
/* What the time would be if the clock had kept up with real time since it was last paced. */
uint64_t clock_by_real_time(void);
/* Moves the clock forward to `time`, which must really have passed. */
void clock_advance_to(uint64_t time);
/* The same for time that has passed while the clock fell behind, and so is part of its lag. */
void clock_jump_to(uint64_t time);
/*
 * Page faults and some system calls take far longer than the clock allows for them, so a loop that
 * runs for a fixed time could seem to hang. After a second of that, the clock follows system time.
 */
void clock_follow_kernel(struct thread *thread);

/* Returns the date less the clock. */
int64_t clock_date_offset(void);
void clock_catch_up_date(void);

static inline uint64_t clock_now(void)
{
    return __atomic_load_n(&turn_table->now, __ATOMIC_RELAXED);
}

/* Returns 0 for a time that has come. */
static inline uint64_t time_until(uint64_t time)
{
    uint64_t now = clock_now();

    return time > now ? time - now : 0;
}

static inline uint64_t time_after(uint64_t time, uint64_t duration)
{
    return duration >= INT64_MAX - time ? NEVER : time + duration;
}
