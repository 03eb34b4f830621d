/* Opening a plan's groups on each site. */
#include <endian.h>
#include <string.h>

#include "count/descriptors.h"
#include "count/open_counters.h"
#include "plan/diagnose.h"
#include "sys/clock.h"
#include "sys/user_read.h"

/* The CPUs, or -1 for any, on which a group is opened for a row. */
struct places {
    const unsigned *cpus;
    size_t count;
    int only;
};

static struct places places_of(const struct open_counters *c, const struct group *group, size_t row,
                               size_t rows_asked)
{
    const struct counter *leader = group->members.items[0];
    const struct task_or_cpu *where = &c->readings.targets.items[row];
    bool is_limited = counter_is_hybrid(leader) || counter_is_cpu_wide(leader);

    if (group->pass != c->options.pass || (row >= rows_asked && !counter_is_cpu_wide(leader)))
        return (struct places){0};
    if (where->cpu >= 0)
        return (struct places){.count = !is_limited ||
                                        ranges_contain(&leader->pmu->cpus, (unsigned)where->cpu),
                               .only = where->cpu};
    if (counter_is_cpu_wide(leader))
        return (struct places){0};
    if (!leader->is_spread && !c->options.reports_exits)
        return (struct places){.count = 1, .only = -1};

    /* An inherited counter can have a ring only if it is bound to a CPU. */
    const range_vec *cpus = is_limited ? &leader->pmu->cpus : &c->cpus;
    return (struct places){cpus->items, cpus->count, 0};
}

/* Sets inherit_thread, the 36th flag, which the headers of kernels before 5.13 have no name for. */
static void inherit_by_threads_only(struct perf_event_attr *attr)
{
    enum { POSITION = 35 };
    unsigned char *flags = (unsigned char *)attr + offsetof(struct perf_event_attr, read_format) +
                           sizeof(attr->read_format);

    flags[POSITION / 8] |= 1U << (BYTE_ORDER == LITTLE_ENDIAN ? POSITION % 8 : 7 - POSITION % 8);
}

static int open_member(const struct open_counters *c, const struct open_group *open,
                       const struct counter *counter, int leader)
{
    struct perf_event_attr attr = counter_attr(counter, leader < 0);
    pid_t pid = c->readings.targets.items[open->row].pid;

    if (open->reads_as_one)
        attr.read_format |= PERF_FORMAT_GROUP;
    if (pid < 0 && c->options.has_cgroup && !counter_is_cpu_wide(counter))
        return kernel_perf_open(&attr, c->options.cgroup, open->cpu, leader, PERF_FLAG_PID_CGROUP);
    if (pid >= 0) {
        attr.inherit = c->options.inherits && !counter->uprobe;
        attr.enable_on_exec =
            leader < 0 && c->options.starts_on_exec && !c->turn && open->group->turn <= 1;
    }
    if (attr.inherit && c->options.is_own)
        inherit_by_threads_only(&attr);
    if (c->options.is_own && !attr.inherit && counter->source == SOURCE_HARDWARE && !counter->pmu)
        user_read_request(&attr);
    if (pid >= 0 && c->options.reports_exits) {
        attr.inherit_stat = attr.sample_id_all = attr.use_clockid = 1;
        attr.sample_type = PERF_SAMPLE_TIME;
        attr.clockid = CLOCK_MONOTONIC;
    }
    return kernel_perf_open(&attr, pid, open->cpu, leader, 0);
}

static void close_group(struct open_group *open)
{
    while (open->members.count)
        kernel_perf_close(open->members.items[--open->members.count].fd);
}

static void break_group(struct open_counters *c, struct open_group *open,
                        const struct counter *member)
{
    struct reason reason = diagnose_group(c->machine, member, open->members.count);

    VEC_FOR (each, &open->group->members)
        if (!c->readings.reasons[(*each)->index].cause)
            c->readings.reasons[(*each)->index] = reason;
    c->broke_group = true;
    close_group(open);
}

static bool is_fatal_for_target(int failure)
{
    return failure == -ESRCH || failure == -EMFILE;
}

/* Returns 0, -ESRCH, -EMFILE or -ENOMEM; with any of those, what was opened is still open. */
static int open_members(struct open_counters *c, struct open_group *open)
{
    VEC_FOR (each, &open->group->members) {
        struct reason *reason = &c->readings.reasons[(*each)->index];
        int leader = open->members.count ? open->members.items[0].fd : -1;

        if (!reason->cause && (*each)->uprobe)
            *reason = uprobe_site_check((*each)->uprobe);
        if (reason->cause)
            continue;
        int fd = open_member(c, open, *each, leader);
        if (fd < 0 && leader >= 0 && !is_fatal_for_target(fd)) {
            fd = open_member(c, open, *each, -1);
            if (fd >= 0) {
                kernel_perf_close(fd);
                break_group(c, open, *each);
                return 0;
            }
        }
        if (is_fatal_for_target(fd))
            return fd;
        if (fd >= 0 && counter_apply_filter(*each, fd) < 0) {
            kernel_perf_close(fd);
            *reason = diagnose_filter(c->machine, *each);
        } else if (fd < 0) {
            *reason =
                diagnose_open(c->machine, *each, fd, c->readings.targets.items[open->row].pid < 0);
        } else if (!VEC_ADD(c->arena, &open->members, (struct descriptor){fd, *each})) {
            kernel_perf_close(fd);
            return -ENOMEM;
        }
    }
    return 0;
}

static int open_group_at(struct open_counters *c, const struct group *group, size_t row, int cpu)
{
    /* A group comes apart as a task exits, so its members report their counts one by one. */
    struct open_group open = {.group = group,
                              .row = row,
                              .cpu = cpu,
                              .reads_as_one = (group->members.count > 1 || c->options.is_own) &&
                                              !c->options.reports_exits};
    int rc = open_members(c, &open);

    if (!open.members.count || VEC_ADD(c->arena, &c->groups, open))
        return rc;
    close_group(&open);
    return -ENOMEM;
}

static int open_row(struct open_counters *c, size_t row, size_t rows_asked)
{
    size_t before = c->groups.count;
    int rc = 0;

    VEC_FOR (group, &c->plan->groups) {
        struct places places = places_of(c, *group, row, rows_asked);

        for (size_t i = 0; i < places.count && rc == 0; i++)
            rc = open_group_at(c, *group, row, places.cpus ? (int)places.cpus[i] : places.only);
    }
    if (rc != -ESRCH)
        return rc;
    while (c->groups.count > before)
        close_group(&c->groups.items[--c->groups.count]);
    return 0;
}

static size_t descriptors_to_come(const struct open_counters *c, size_t rows_asked)
{
    size_t count = 0;

    for (size_t row = 0; row < c->readings.targets.count; row++)
        VEC_FOR (group, &c->plan->groups)
            count += places_of(c, *group, row, rows_asked).count * (*group)->members.count;
    VEC_FOR (open, &c->groups)
        count -= open->members.count;
    return count;
}

static void add_cpu_target(struct arena *arena, task_or_cpu_vec *targets, int cpu)
{
    VEC_FOR (where, targets)
        if (where->cpu == cpu)
            return;
    VEC_ADD(arena, targets, (struct task_or_cpu){.pid = -1, .cpu = cpu});
}

int counters_open(struct open_counters *c, task_or_cpu_vec targets, struct error *error)
{
    size_t rows_asked = targets.count;
    int rc = 0;

    VEC_FOR (counter, &c->plan->counters)
        if (counter_is_cpu_wide(*counter))
            VEC_FOR (cpu, &(*counter)->pmu->cpus)
                add_cpu_target(c->arena, &targets, (int)*cpu);
    if (c->options.reports_exits)
        c->cpus = machine_cpus(c->machine);

    c->broke_group = false;
    c->buffer = arena_array(c->arena, c->plan->counters.count + 3, sizeof(uint64_t));
    if (!reading_table_create(c->arena, c->plan, targets, &c->readings) || c->arena->failed)
        return ERROR_NO_MEMORY(error);

    for (size_t row = 0; row < targets.count && rc == 0; row++)
        rc = open_row(c, row, rows_asked);
    if (rc == -EMFILE)
        return descriptors_exhausted(descriptors_to_come(c, rows_asked), error);
    return rc < 0 ? ERROR_NO_MEMORY(error) : 0;
}

bool counters_add_task(struct open_counters *c, pid_t tid)
{
    size_t row = c->readings.targets.count;
    size_t first = c->groups.count;

    if (!reading_table_extend(c->arena, &c->readings, (struct task_or_cpu){.pid = tid, .cpu = -1}))
        return false;
    if (open_row(c, row, row + 1) == -EMFILE)
        reading_table_refuse(
            &c->readings, c->plan, 0, 0,
            reason_of("hwcount ran out of file descriptors for the command's threads",
                      "raise the limit with 'ulimit -n'"));
    for (size_t i = first; i < c->groups.count && c->turn; i++)
        if (!c->groups.items[i].group->turn || c->groups.items[i].group->turn == c->turn)
            counters_enable(c, &c->groups.items[i]);
    return true;
}

void counters_end_task(struct open_counters *c, size_t row)
{
    size_t kept = 0;

    memset(reading_table_cell(&c->readings, row, 0), 0,
           c->readings.columns * sizeof(struct reading));
    VEC_FOR (open, &c->groups) {
        if (open->row == row)
            counters_read_group(c, open);
        /* The first row's stay open, since the last close of a tracepoint is slow. */
        if (open->row == row && row)
            close_group(open);
        else
            c->groups.items[kept++] = *open;
    }
    c->groups.count = kept;
}

void counters_close(struct open_counters *c)
{
    while (c->groups.count)
        close_group(&c->groups.items[--c->groups.count]);
}
