/*
 * Times the library's calls beside a bare group read and beside PAPI, in short turns. Prints the
 * name and the median nanoseconds of each. PAPI's are left out where it will not count.
 */
#include <hwcount.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "papi_calls.h"

enum { TURNS = 6001, CALLS = 100 };

static struct hwcount_set *set;
static int group = -1;
static int64_t values[5];

static bool start_bare_group(void)
{
    static const unsigned configs[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                                       PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                       PERF_COUNT_SW_PAGE_FAULTS_MAJ};

    for (int i = 0; i < 4; i++) {
        struct perf_event_attr attr = {.size = sizeof(attr),
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .disabled = !i,
                                       .exclude_kernel = 1,
                                       .read_format = PERF_FORMAT_GROUP};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);

        if (i == 0)
            group = fd;
    }
    return ioctl(group, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

#define REPEATER(name, failure)                                                                    \
    static void name(int times)                                                                    \
    {                                                                                              \
        for (int i = 0; i < times; i++)                                                            \
            if (failure)                                                                           \
                exit(1);                                                                           \
    }

REPEATER(read_bare, read(group, values, sizeof(values)) != sizeof(values))
REPEATER(read_set, hwcount_read(set, values, 4))
REPEATER(accum_set, hwcount_accum(set, values, 4))
REPEATER(mark, hwcount_region_begin("idle"))

struct contender {
    const char *name;
    void (*repeat)(int times);
    double ns[TURNS];
};

static double time_of(const struct contender *contender)
{
    struct timespec from;
    struct timespec to;

    clock_gettime(CLOCK_MONOTONIC, &from);
    contender->repeat(CALLS);
    clock_gettime(CLOCK_MONOTONIC, &to);
    return ((double)(to.tv_sec - from.tv_sec) * 1e9 + (double)(to.tv_nsec - from.tv_nsec)) / CALLS;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    struct contender all[] = {{.name = "bare", read_bare},
                              {.name = "read", read_set},
                              {.name = "accum", accum_set},
                              {.name = "marker", mark},
                              {.name = "our-papi-read", our_papi.read},
                              {.name = "their-papi-read", their_papi.read},
                              {.name = "their-papi-accum", their_papi.accum}};
    size_t count = sizeof(all) / sizeof(all[0]) - (their_papi.start() ? 0 : 2);

    if (!start_bare_group() || !our_papi.start() ||
        hwcount_open(&set, "{task-clock,page-faults,minor-faults,major-faults}:u", 0, NULL) ||
        hwcount_start(set))
        return 1;
    for (size_t turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < count; i++)
            all[(turn + i) % count].ns[turn] = time_of(&all[(turn + i) % count]);
    for (size_t i = 0; i < count; i++) {
        qsort(all[i].ns, TURNS, sizeof(double), by_size);
        printf("%s %f\n", all[i].name, all[i].ns[TURNS / 2]);
    }
    return 0;
}
