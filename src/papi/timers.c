/*
 * PAPI's real and virtual timers. Their cycles tick at a fixed rate, whatever the core's clock
 * does.
 */
#include <time.h>

#include "papi/library.h"

static long long nanoseconds_of(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/*
 * Returns the CPU's highest clock rate or, where Linux does not know it, that of Arm's system
 * timer.
 */
static long long cycles_per_millisecond(void)
{
    long long rate = PAPI_get_hardware_info()->cpu_max_mhz * 1000LL;

#ifdef __aarch64__
    if (!rate) {
        __asm__("mrs %0, cntfrq_el0" : "=r"(rate));
        rate /= 1000;
    }
#endif
    return rate;
}

static long long cycles_of(long long ns)
{
    long long rate = cycles_per_millisecond();

    if (!rate)
        return papi_error(PAPI_ENOSUPP);
    return ns / 1000000 * rate + ns % 1000000 * rate / 1000000;
}

long long PAPI_get_real_nsec(void)
{
    return nanoseconds_of(CLOCK_MONOTONIC);
}

long long PAPI_get_real_usec(void)
{
    return nanoseconds_of(CLOCK_MONOTONIC) / 1000;
}

long long PAPI_get_real_cyc(void)
{
#ifdef __x86_64__
    return (long long)__builtin_ia32_rdtsc();
#else
    return cycles_of(nanoseconds_of(CLOCK_MONOTONIC));
#endif
}

long long PAPI_get_virt_nsec(void)
{
    return nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) / 1000;
}

long long PAPI_get_virt_cyc(void)
{
    return cycles_of(nanoseconds_of(CLOCK_THREAD_CPUTIME_ID));
}
