#include "plan/probe.h"

/* More than any PMU has counters. */
enum { MAX_HARDWARE_MEMBERS = 64 };

static int open_here(const struct counter *counter, struct perf_event_attr *attr, int leader)
{
    bool is_bound =
        (counter->is_spread || counter_is_cpu_wide(counter)) && counter->pmu->cpus.count;

    return kernel_perf_open(attr, counter_is_cpu_wide(counter) ? -1 : 0,
                            is_bound ? (int)counter->pmu->cpus.items[0] : -1, leader, 0);
}

int probe_counter(const struct counter *counter)
{
    struct perf_event_attr attr = counter_attr(counter, true);
    int fd = open_here(counter, &attr, -1);

    if (fd < 0)
        return fd;
    kernel_perf_close(fd);
    return 0;
}

/* Validation knows nothing of a counter that the NMI watchdog holds: only a run shows that. */
static bool gets_to_run(int leader)
{
    uint64_t count_enabled_running[3];

    return kernel_perf_enable(leader) == 0 &&
           kernel_perf_read(leader, count_enabled_running, sizeof(count_enabled_running)) > 0 &&
           (count_enabled_running[2] || !count_enabled_running[1]);
}

/* Itanium's drivers would put such an event on a counter that cannot count it. */
static bool within_reach(struct counter *const *members, size_t count)
{
    unsigned limited = 0;

    for (size_t i = 0; i < count; i++)
        if (members[i]->builtin && members[i]->builtin->reach &&
            ++limited > members[i]->builtin->reach)
            return false;
    return true;
}

bool probe_group(struct counter *const *members, size_t count)
{
    int fds[MAX_HARDWARE_MEMBERS];
    size_t opened = 0;
    bool fits = within_reach(members, count);

    for (size_t i = 0; i < count && fits; i++) {
        if (members[i]->source != SOURCE_HARDWARE)
            continue;

        /*
         * Without enable_on_exec a disabled leader escapes validation. Pinned, it goes before other
         * programs' multiplexed events, and reads as end of file if it still finds no room.
         */
        struct perf_event_attr attr = counter_attr(members[i], !opened);
        attr.enable_on_exec = attr.pinned = !opened;
        int fd = opened < ARRAY_SIZE(fds) ? open_here(members[i], &attr, opened ? fds[0] : -1) : -1;
        fits = fd >= 0;
        if (fits)
            fds[opened++] = fd;
    }
    /* On a hybrid CPU, this thread may be on the other kind of core. */
    if (fits && opened && !counter_is_hybrid(members[0]))
        fits = gets_to_run(fds[0]);
    while (opened)
        kernel_perf_close(fds[--opened]);
    return fits;
}

size_t probe_capacity(struct counter *counter)
{
    struct counter *copies[MAX_PROBED];
    size_t count = 0;

    for (; count < MAX_PROBED; count++) {
        copies[count] = counter;
        if (!probe_group(copies, count + 1))
            break;
    }
    return count;
}

static bool opens_cycles(uint64_t period)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_CPU_CYCLES,
                                   .sample_period = period,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int fd = kernel_perf_open(&attr, 0, -1, -1, 0);

    if (fd >= 0)
        kernel_perf_close(fd);
    return fd >= 0;
}

bool probe_cycles(void)
{
    return opens_cycles(0);
}

bool probe_samples_cycles(void)
{
    return opens_cycles(1000000);
}

bool probe_has_pmu(struct machine *machine)
{
    return pmu_cores(machine)->count || probe_cycles();
}
