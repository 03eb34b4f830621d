/*
 * Times the library's calls beside a bare group read and beside PAPI, in short turns. Prints the
 * median nanoseconds of each. PAPI's are left out where it will not count.
 */
#include <hwcount.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 301, CALLS = 2000, KINDS = 6 };

static struct hwcount_set *set;
static int group = -1, papi = PAPI_NULL;

static int open_all(void)
{
    static const unsigned configs[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                                       PERF_COUNT_SW_PAGE_FAULTS_MIN,
                                       PERF_COUNT_SW_PAGE_FAULTS_MAJ};
    static const char *const names[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS",
                                        "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS"};

    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&papi);
    for (int i = 0; i < 4; i++) {
        struct perf_event_attr attr = {.size = sizeof(attr),
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .disabled = !i,
                                       .exclude_kernel = 1,
                                       .read_format = PERF_FORMAT_GROUP};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);

        group = i ? group : fd;
        PAPI_add_named_event(papi, names[i]);
    }
    if (PAPI_num_events(papi) != 4 || PAPI_start(papi) != PAPI_OK)
        papi = PAPI_NULL;
    return ioctl(group, PERF_EVENT_IOC_ENABLE, 0) ||
           hwcount_open(&set, "{task-clock,page-faults,minor-faults,major-faults}:u", 0, NULL) ||
           hwcount_start(set);
}

#define REPEAT(failure)                                                                            \
    for (int i = 0; i < CALLS; i++)                                                                \
        if (failure)                                                                               \
    exit(1)

static double time_of(int kind)
{
    int64_t values[5] = {0};
    long long theirs[4] = {0};
    struct timespec from;
    struct timespec to;

    clock_gettime(CLOCK_MONOTONIC, &from);
    if (kind == 0) {
        REPEAT(read(group, values, sizeof(values)) != sizeof(values));
    } else if (kind == 1) {
        REPEAT(hwcount_read(set, values, 4));
    } else if (kind == 2) {
        REPEAT(hwcount_accum(set, values, 4));
    } else if (kind == 3) {
        REPEAT(hwcount_region_begin("idle"));
    } else {
        REPEAT((kind == 4 ? PAPI_read : PAPI_accum)(papi, theirs));
    }
    clock_gettime(CLOCK_MONOTONIC, &to);
    return ((double)(to.tv_sec - from.tv_sec) * 1e9 + (double)(to.tv_nsec - from.tv_nsec)) / CALLS;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    static double times[KINDS][TURNS];

    if (open_all())
        return 1;

    int kinds = papi == PAPI_NULL ? KINDS - 2 : KINDS;
    for (int turn = 0; turn < TURNS; turn++)
        for (int i = 0; i < kinds; i++)
            times[(turn + i) % kinds][turn] = time_of((turn + i) % kinds);
    for (int kind = 0; kind < kinds; kind++) {
        qsort(times[kind], TURNS, sizeof(double), by_size);
        printf("%f\n", times[kind][TURNS / 2]);
    }
    return 0;
}
