#include "plan/probe.h"

#include <sched.h>

/* More than any PMU has counters. */
enum { MAX_HARDWARE_MEMBERS = 64 };

static int open_here(const struct counter *counter, struct perf_event_attr *attr, int leader)
{
    bool is_bound = counter->pmu && (counter->is_spread || counter->pmu->is_cpu_wide) &&
                    counter->pmu->cpus.count;

    return kernel_perf_open(attr, counter_is_cpu_wide(counter) ? -1 : 0,
                            is_bound ? (int)counter->pmu->cpus.items[0] : -1, leader, 0);
}

int probe_attr(const struct counter *counter, struct perf_event_attr *attr)
{
    int fd = open_here(counter, attr, -1);

    if (fd < 0)
        return fd;
    kernel_perf_close(fd);
    return 0;
}

/* Opens it disabled. Returns a descriptor, or a negative errno. */
static int open_simply(const struct counter *counter, int leader)
{
    struct perf_event_attr attr = counter_attr(counter, leader < 0);

    return open_here(counter, &attr, leader);
}

int probe_counter(const struct counter *counter)
{
    int leader = -1;

    if (counter->needs_slots && !counter_is_slots(counter)) {
        struct counter slots = counter_slots_for(counter);

        leader = open_simply(&slots, -1);
        if (leader < 0)
            return leader;
    }

    int fd = open_simply(counter, leader);
    if (fd >= 0)
        kernel_perf_close(fd);
    if (leader >= 0)
        kernel_perf_close(leader);
    return fd < 0 ? fd : 0;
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

/* A group of one kind of core runs only there, so this thread moves there for a moment. */
static bool gets_to_run_on(const struct counter *counter, int leader)
{
    const range_vec *cpus = &counter->pmu->cpus;
    cpu_set_t before, there;

    CPU_ZERO(&there);
    for (size_t i = 0; i < cpus->count && !(i && counter->is_spread); i++)
        CPU_SET(cpus->items[i], &there);
    /* Where this thread may not go, the program may not either, and nothing needs to run. */
    if (sched_getaffinity(0, sizeof(before), &before) < 0 ||
        sched_setaffinity(0, sizeof(there), &there) < 0)
        return true;

    bool runs = gets_to_run(leader);
    sched_setaffinity(0, sizeof(before), &before);
    return runs;
}

/* Lists the hardware members in the order to open them. Returns their number, or SIZE_MAX. */
static size_t order_members(struct counter *const *members, size_t count, struct counter *slots,
                            const struct counter **ordered)
{
    size_t length = 0;
    size_t own_slots = count;

    for (size_t i = 0; i < count && own_slots == count; i++) {
        if (counter_is_slots(members[i]))
            own_slots = i;
        if (own_slots == i || members[i]->needs_slots) {
            *slots = counter_slots_for(members[i]);
            ordered[0] = slots;
            length = 1;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (members[i]->source != SOURCE_HARDWARE || i == own_slots)
            continue;
        if (length == MAX_HARDWARE_MEMBERS)
            return SIZE_MAX;
        ordered[length++] = members[i];
    }
    return length;
}

bool probe_group(struct counter *const *members, size_t count)
{
    const struct counter *ordered[MAX_HARDWARE_MEMBERS];
    int fds[MAX_HARDWARE_MEMBERS];
    struct counter slots;
    size_t length = order_members(members, count, &slots, ordered);
    size_t opened = 0;
    bool fits = length <= MAX_HARDWARE_MEMBERS && within_reach(members, count);

    while (fits && opened < length) {
        /*
         * Without enable_on_exec a disabled leader escapes validation. Pinned, it goes before other
         * programs' multiplexed events, and reads as end of file if it still finds no room.
         */
        struct perf_event_attr attr = counter_attr(ordered[opened], !opened);
        attr.enable_on_exec = attr.pinned = !opened;
        fds[opened] = open_here(ordered[opened], &attr, opened ? fds[0] : -1);
        fits = fds[opened] >= 0;
        opened += fits;
    }
    if (fits && opened)
        fits = counter_is_hybrid(ordered[0]) ? gets_to_run_on(ordered[0], fds[0])
                                             : gets_to_run(fds[0]);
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

int probe_and_adapt(struct counter *counter)
{
    int rc = probe_counter(counter);
    struct counter hosts = *counter;

    hosts.excludes.guest = true;
    if (rc != -EOPNOTSUPP || counter->excludes.host || probe_counter(&hosts) < 0)
        return rc;
    *counter = hosts;
    return 0;
}

static bool opens_cycles(uint64_t period)
{
    struct counter cycles = {
        .encoding = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES},
        .excludes = {.kernel = true, .hypervisor = true}};

    if (probe_and_adapt(&cycles) < 0)
        return false;

    struct perf_event_attr attr = counter_attr(&cycles, true);
    attr.sample_period = period;
    return !period || probe_attr(&cycles, &attr) == 0;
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
