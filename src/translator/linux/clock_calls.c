#include "translator/linux/clock_calls.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <time.h>

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/ordered_wait.h"
#include "translator/turns/clock.h"

#define TICK (10 * MILLISECOND) /* the unit of times() */

enum {
    DATE_CLOCKS = 1 << CLOCK_REALTIME | 1 << CLOCK_REALTIME_COARSE,
    STEADY_CLOCKS = 1 << CLOCK_MONOTONIC | 1 << CLOCK_MONOTONIC_RAW | 1 << CLOCK_MONOTONIC_COARSE |
                    1 << CLOCK_BOOTTIME,
};

/* A negative id holds a pid or a tid, inverted, above these bits. */
enum { CPU_CLOCK_BITS = 3, CPU_CLOCK_OF_THREAD = 4, CLOCK_OF_DESCRIPTOR = 3 };

bool duration_read(uint64_t address, uint64_t unit, uint64_t *nanoseconds)
{
    int64_t parts[2];

    if (!user_read(parts, address, sizeof(parts)) || parts[0] < 0 ||
        (uint64_t)parts[1] >= SECOND / unit)
        return false;
    *nanoseconds = INT64_MAX;
    if ((uint64_t)parts[0] < INT64_MAX / SECOND)
        *nanoseconds = (uint64_t)parts[0] * SECOND + (uint64_t)parts[1] * unit;
    return true;
}

bool duration_write(uint64_t address, uint64_t unit, uint64_t nanoseconds)
{
    uint64_t parts[] = {nanoseconds / SECOND, nanoseconds % SECOND / unit};

    return user_write(address, parts, sizeof(parts));
}

static bool is_among(int id, unsigned clocks)
{
    return id >= 0 && id <= CLOCK_TAI && clocks >> id & 1;
}

bool clock_tells_time(int id)
{
    return is_among(id, DATE_CLOCKS | STEADY_CLOCKS);
}

static uint64_t offset_of(int id)
{
    return is_among(id, DATE_CLOCKS) ? (uint64_t)clock_date_offset() : 0;
}

uint64_t deadline_of(int id, uint64_t time)
{
    if (id == NO_CLOCK)
        return time_after(clock_now(), time);
    return time == INT64_MAX ? NEVER : time - MIN(offset_of(id), time);
}

long call_away_until(const struct system_call *call, unsigned place, int id)
{
    struct system_call changed = *call;
    struct timespec real;
    uint64_t time;

    if (call->arguments[place] && clock_tells_time(id) &&
        duration_read(call->arguments[place], 1, &time) && time != INT64_MAX) {
        uint64_t now = clock_read(call->thread);

        time = real_time(id) + (MAX(deadline_of(id, time), now) - now);
        real = (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
        changed.arguments[place] = (uint64_t)&real;
    }
    return ordered_call_away(&changed);
}

static uint64_t time_by(struct thread *t, int id)
{
    uint64_t now = clock_read(t);

    return now + offset_of(id);
}

/* Returns false unless that thread or process takes turns. An `owner` of 0 is the caller. */
static bool cpu_time_of(const struct thread *t, bool is_thread, int owner, uint64_t *time)
{
    bool is_known = false;

    if (!owner)
        owner = is_thread ? t->tid : t->process->pid;
    *time = !is_thread && owner == t->process->pid ? t->process->turns.ended_time : 0;
    FOR_SLOTS (each) {
        if (each->state && (is_thread ? each->tid : each->pid) == owner &&
            each->pid_space == t->process->turns.pid_space) {
            *time += each->cpu_time;
            is_known = true;
        }
    }
    return is_known;
}

static bool read_cpu_clock(const struct thread *t, int id, uint64_t *time)
{
    if (id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID)
        return cpu_time_of(t, id == CLOCK_THREAD_CPUTIME_ID, 0, time);
    return id < 0 && (id & CLOCK_OF_DESCRIPTOR) != CLOCK_OF_DESCRIPTOR &&
           cpu_time_of(t, id & CPU_CLOCK_OF_THREAD, ~(id >> CPU_CLOCK_BITS), time);
}

long clock_call_gettime(const struct system_call *call)
{
    int id = (int)call->arguments[0];
    uint64_t time;

    if (clock_tells_time(id))
        time = time_by(call->thread, id);
    else if (!read_cpu_clock(call->thread, id, &time))
        return call_as_it_is(call);
    return duration_write(call->arguments[1], 1, time) ? 0 : -EFAULT;
}

long clock_call_gettimeofday(const struct system_call *call)
{
    const uint64_t *a = call->arguments;

    if (a[0] && !duration_write(a[0], MICROSECOND, time_by(call->thread, CLOCK_REALTIME)))
        return -EFAULT;
    return a[1] ? SYSCALL(gettimeofday, 0, a[1]) : 0;
}

long clock_call_time(const struct system_call *call)
{
    long seconds = (long)(time_by(call->thread, CLOCK_REALTIME) / SECOND);

    if (call->arguments[0] && !user_write(call->arguments[0], &seconds, sizeof(seconds)))
        return -EFAULT;
    return seconds;
}

long clock_call_times(const struct system_call *call)
{
    long result = call_as_it_is(call);
    uint64_t time;

    if (is_error(result))
        return result;
    journal_note(SIM_USED_CLOCK);
    if (call->arguments[0] && cpu_time_of(call->thread, false, 0, &time))
        user_write(call->arguments[0], (uint64_t[]){time / TICK, 0}, 2 * sizeof(clock_t));
    return (long)(clock_read(call->thread) / TICK);
}

long clock_call_getrusage(const struct system_call *call)
{
    int who = (int)call->arguments[0];
    long result = call_as_it_is(call);
    uint64_t time;

    if (result == 0 && who != RUSAGE_CHILDREN &&
        cpu_time_of(call->thread, who != RUSAGE_SELF, 0, &time)) {
        journal_note(SIM_USED_CLOCK);
        duration_write(call->arguments[1] + offsetof(struct rusage, ru_utime), MICROSECOND, time);
        duration_write(call->arguments[1] + offsetof(struct rusage, ru_stime), MICROSECOND, 0);
    }
    return result;
}

/* The uptime comes first, and then the three averages of the load. */
long clock_call_sysinfo(const struct system_call *call)
{
    long result = call_as_it_is(call);

    if (result == 0)
        user_write(call->arguments[0], (uint64_t[4]){clock_read(call->thread) / SECOND},
                   offsetof(struct sysinfo, totalram));
    return result;
}

long clock_call_sleep(const struct system_call *call)
{
    bool names_clock = call->number == SYS_clock_nanosleep;
    const uint64_t *a = call->arguments, *times = names_clock ? a + 2 : a;
    int id = names_clock ? (int)a[0] : CLOCK_MONOTONIC;
    bool is_absolute = names_clock && a[1] & TIMER_ABSTIME;
    uint64_t time;

    if (!duration_read(times[0], 1, &time))
        return call_as_it_is(call);
    if (!takes_turns(call->thread) ||
        !is_among(id, 1 << CLOCK_REALTIME | 1 << CLOCK_MONOTONIC | 1 << CLOCK_BOOTTIME))
        return is_absolute ? call_away_until(call, 2, id) : ordered_call_away(call);

    struct ordered_wait wait = {.deadline = deadline_of(is_absolute ? id : NO_CLOCK, time)};
    long result = ordered_wait(call, &wait);

    uint64_t left = time_until(wait.deadline);
    if (result == -EINTR && !is_absolute && times[1] &&
        !duration_write(times[1], 1, MIN(left, time)))
        return -EFAULT;
    return result == TIME_IS_UP ? 0 : result;
}

long clock_call_stat(const struct system_call *call)
{
    enum { STATX_MODE_AT = 28, STATX_CHANGED_AT = 96 };
    bool is_statx = call->number == SYS_statx;
    uint64_t status = call->arguments[call->type->outputs[0].address];
    long result = call_as_it_is(call);
    uint16_t mode = 0;
    struct {
        int64_t seconds;
        uint32_t nanoseconds;
    } changed = {0};

    if (result != 0)
        return result;
    user_read(&mode, status + (is_statx ? STATX_MODE_AT : offsetof(struct stat, st_mode)),
              sizeof(mode));
    user_read(&changed, status + (is_statx ? STATX_CHANGED_AT : offsetof(struct stat, st_ctim)),
              sizeof(changed));
    if (!S_ISCHR(mode) && !S_ISFIFO(mode) && !S_ISSOCK(mode) &&
        (uint64_t)changed.seconds * SECOND + changed.nanoseconds >
            clock_now() + offset_of(CLOCK_REALTIME))
        clock_catch_up_date();
    return 0;
}
