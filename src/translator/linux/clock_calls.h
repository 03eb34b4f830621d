/* The calls that read the clock or sleep, while that follows the work. */
#pragma once

#include "translator/base/system_call.h"

enum { NO_CLOCK = -1 };

/* Reads a struct timespec, or with a `unit` of 1000 a struct timeval. False if it is not valid. */
bool duration_read(uint64_t address, uint64_t unit, uint64_t *nanoseconds);
bool duration_write(uint64_t address, uint64_t unit, uint64_t nanoseconds);
/* Whether the clock with this id tells the time, as opposed to CPU time. */
bool clock_tells_time(int id);
/* Returns the deadline for a time by the clock `id`, or for a duration if that is NO_CLOCK. */
uint64_t deadline_of(int id, uint64_t time);
/* Makes the call away from the order. The argument at `place` points to a time by the clock `id`.
 */
long call_away_until(const struct system_call *call, unsigned place, int id);

long clock_call_gettime(const struct system_call *call);
long clock_call_gettimeofday(const struct system_call *call);
long clock_call_time(const struct system_call *call);
long clock_call_times(const struct system_call *call);
long clock_call_getrusage(const struct system_call *call);
long clock_call_sysinfo(const struct system_call *call);
/* nanosleep and clock_nanosleep. */
long clock_call_sleep(const struct system_call *call);
/* The stat calls. No file may seem to be from the future. */
long clock_call_stat(const struct system_call *call);
