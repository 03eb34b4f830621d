#include "count/self_counters.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan/simulate.h"
#include "sys/tasks.h"

static int open_in_simulator(struct self_counters *self, struct error *error)
{
    struct self_target target = self->target;
    uint64_t moment = simulator_ask(SIM_WATCH, 0, 0);

    if (!moment)
        return ERROR(error, EOPNOTSUPP, "this program does not run in the simulator");
    if (target.tid || target.is_cpu || target.extent == EXTENT_DESCENDANTS)
        return ERROR(error, EOPNOTSUPP, "the simulator counts only the threads of the caller");
    if (target.extent == EXTENT_LATER_THREADS)
        self->moment = moment;
    if (target.extent == EXTENT_PROCESS)
        self->moment = SIM_ALL_THREADS;
    return 0;
}

static int open_on_threads(struct open_counters *counters, const pid_vec *tids, struct error *error)
{
    task_or_cpu_vec targets = {0};

    VEC_FOR (tid, tids)
        VEC_ADD(counters->arena, &targets, (struct task_or_cpu){.pid = *tid, .cpu = -1});
    return counters_open(counters, targets, error);
}

static bool has_new_thread(const pid_vec *before)
{
    struct arena scratch = {0};
    pid_vec now = {0};
    bool has_new = task_threads(&scratch, getpid(), &now) < 0 || scratch.failed;

    VEC_FOR (tid, &now)
        has_new |= !pids_contain(before, *tid);
    arena_free(&scratch);
    return has_new;
}

/* Nothing tells whether a thread that began meanwhile inherited the counters, so we start again. */
static int open_on_process(struct open_counters *counters, struct error *error)
{
    enum { MAX_TRIES = 200 };

    for (int tries = 0; tries < MAX_TRIES; tries++) {
        pid_vec tids = {0};

        if (task_threads(counters->arena, getpid(), &tids) < 0)
            return ERROR(error, EOPNOTSUPP,
                         "cannot list this process's threads; mount a /proc that shows them");

        int rc = open_on_threads(counters, &tids, error);
        if (rc < 0 || !has_new_thread(&tids))
            return rc;
        counters_close(counters);
    }
    return ERROR(error, EAGAIN, "threads kept starting while the counters were opened; try again");
}

static int open_on_target(struct self_counters *self, struct error *error)
{
    struct task_or_cpu where = {.pid = self->target.tid, .cpu = -1};
    task_or_cpu_vec targets = {0};

    if (self->target.extent == EXTENT_PROCESS && !self->is_simulated)
        return open_on_process(&self->counters, error);
    if (self->target.is_cpu)
        where = (struct task_or_cpu){.pid = -1, .cpu = self->target.cpu};
    VEC_ADD(self->counters.arena, &targets, where);
    return counters_open(&self->counters, targets, error);
}

static bool has_refusal(const struct open_counters *counters)
{
    for (size_t i = 0; i < counters->readings.columns; i++)
        if (counters->readings.reasons[i].cause)
            return true;
    return false;
}

/* Every process takes page faults, so this grows with each child that is reaped. */
static long reaped_child_faults(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt + usage.ru_majflt + usage.ru_nvcsw;
}

static bool may_have_had_child(const struct self_counters *self)
{
    siginfo_t info;
    struct sigaction action;

    /* Children that are reaped automatically leave no trace. */
    sigaction(SIGCHLD, NULL, &action);
    return action.sa_handler == SIG_IGN || action.sa_flags & SA_NOCLDWAIT ||
           waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 ||
           reaped_child_faults() != self->child_faults;
}

static bool is_on_one_kind(const struct open_group *open)
{
    return !open->group->is_clock && counter_is_hybrid(open->members.items[0].counter);
}

/* With one group for each kind of core, their running times add up to the enabled time. */
static bool can_skip_clocks(const struct open_counters *counters)
{
    bool has_clock = false;

    VEC_FOR (open, &counters->groups) {
        const struct group *group = open->group;

        if (!group->clock)
            continue;
        if (!is_on_one_kind(open))
            return false;
        for (const struct open_group *other = counters->groups.items; other < open; other++)
            if (other->group->clock == group->clock)
                return false;
        has_clock = true;
    }
    return has_clock;
}

int self_counters_open(struct self_counters *self, struct machine *machine, const struct plan *plan,
                       struct self_target target, struct error *error)
{
    struct open_counters *counters = &self->counters;
    bool is_own = !target.tid && !target.is_cpu && target.extent != EXTENT_DESCENDANTS;
    bool inherits = target.extent != EXTENT_THREAD;

    *self =
        (struct self_counters){.counters = {.machine = machine,
                                            .arena = machine->arena,
                                            .plan = plan,
                                            .options = {.inherits = inherits, .is_own = is_own}},
                               .target = target,
                               .known_wait = INT64_MIN,
                               .is_simulated = plan->is_simulated};

    int rc = self->is_simulated ? open_in_simulator(self, error) : 0;
    if (rc < 0 || (rc = open_on_target(self, error)) < 0)
        return rc;
    if (is_own && inherits && has_refusal(counters)) {
        counters_close(counters);
        counters->options.is_own = false;
        self->follows_children_unasked = true;
        self->child_faults = reaped_child_faults();
        if ((rc = open_on_target(self, error)) < 0)
            return rc;
    }
    if (target.tid && !counters->groups.count && !has_refusal(counters))
        return ERROR(error, ESRCH, "there is no thread %d", target.tid);
    self->clock_lead = arena_array(machine->arena, plan->counters.count, sizeof(int64_t));
    self->skips_clocks = self->clock_lead && can_skip_clocks(counters);
    return 0;
}

void self_counters_start(struct self_counters *self)
{
    /* Each quantity slows the simulator for good, so a set that is only opened asks for none. */
    if (self->is_simulated)
        simulator_ask(SIM_WATCH, simulate_quantities(self->counters.plan), 0);
    counters_start(&self->counters);
}

void self_counters_stop(struct self_counters *self)
{
    VEC_FOR (open, &self->counters.groups)
        kernel_perf_disable(open->members.items[0].fd);
}

struct snapshot *self_counters_new_snapshot(struct self_counters *self)
{
    size_t size =
        sizeof(struct snapshot) + self->counters.readings.columns * sizeof(struct reading);
    struct snapshot *snapshot = arena_array(self->counters.arena, 1, size);

    /* It is touched now, so that its page faults are not counted later. */
    if (snapshot)
        explicit_bzero(snapshot, size);
    return snapshot;
}

static struct reading *leader_cell(struct open_counters *counters, const struct open_group *open)
{
    return reading_table_cell(&counters->readings, 0, open->members.items[0].counter->index);
}

/* The time for which the counters were enabled and no kind of core counted. */
static int64_t time_waited(struct open_counters *counters)
{
    uint64_t enabled = UINT64_MAX;
    uint64_t running = 0;

    VEC_FOR (open, &counters->groups) {
        if (!is_on_one_kind(open))
            continue;
        enabled = MIN(enabled, leader_cell(counters, open)->enabled);
        running += leader_cell(counters, open)->running;
    }
    return (int64_t)(enabled - running);
}

/*
 * A kind's clock takes a read for each of its CPUs. While no group waits, it keeps pace with its
 * group.
 */
static void read_skipping_clocks(struct self_counters *self)
{
    enum { SKEW_NS = 20000 }; /* The groups are read moments apart. */
    struct open_counters *counters = &self->counters;

    memset(counters->readings.cells, 0, counters->readings.columns * sizeof(struct reading));
    VEC_FOR (open, &counters->groups)
        if (!open->group->is_clock)
            counters_read_group(counters, open);

    int64_t waited = time_waited(counters);
    bool has_waited = waited - SKEW_NS > self->known_wait;
    if (has_waited) {
        self->known_wait = waited;
        counters_read(counters);
    }
    VEC_FOR (open, &counters->groups) {
        if (!is_on_one_kind(open))
            continue;

        size_t column = open->group->clock->index;
        struct reading *clock = reading_table_cell(&counters->readings, 0, column);
        uint64_t running = leader_cell(counters, open)->running;
        if (has_waited)
            self->clock_lead[column] = (int64_t)(clock->running - running);
        clock->running = running + (uint64_t)self->clock_lead[column];
    }
}

/* Sums the threads. One that could not be read leaves the column without a reading. */
static void sum_rows(const struct open_counters *counters, struct snapshot *snapshot)
{
    const struct reading_table *table = &counters->readings;

    memcpy(snapshot->readings, table->cells, table->columns * sizeof(struct reading));
    for (size_t row = 1; row < table->targets.count; row++)
        for (size_t i = 0; i < table->columns; i++)
            reading_add(&snapshot->readings[i], *reading_table_cell(table, row, i));
    VEC_FOR (open, &counters->groups)
        VEC_FOR (member, &open->members)
            snapshot->readings[member->counter->index].is_present &=
                reading_table_cell(table, open->row, member->counter->index)->is_present;
}

static void take_from_kernel(struct self_counters *self, struct snapshot *snapshot)
{
    struct open_counters *counters = &self->counters;

    if (self->skips_clocks)
        read_skipping_clocks(self);
    else
        counters_read(counters);
    reading_table_apply_clocks(&counters->readings, counters->plan);
    sum_rows(counters, snapshot);

    bool is_mixed = self->follows_children_unasked && may_have_had_child(self);
    VEC_FOR (counter, &counters->plan->counters) {
        struct reading *reading = &snapshot->readings[(*counter)->index];
        struct rusage usage;

        if (is_mixed || counters->readings.reasons[(*counter)->index].cause)
            reading->is_present = false;
        /* Only context switches are ever taken from rusage. */
        if ((*counter)->source == SOURCE_RUSAGE && getrusage(RUSAGE_THREAD, &usage) == 0)
            *reading = (struct reading){.count = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw),
                                        .is_present = true};
    }
}

static void take_from_simulator(const struct self_counters *self, struct snapshot *snapshot)
{
    uint64_t this_thread[SIM_QUANTITIES] = {0};

    if (!self->moment) {
        memcpy(snapshot->quantities, self->program_counts, sizeof(snapshot->quantities));
        return;
    }
    /* The work between these two reads is the same each time, and so drops out of a difference. */
    simulator_ask(SIM_READ, (uintptr_t)this_thread, 0);
    simulator_ask(SIM_READ, (uintptr_t)snapshot->quantities, self->moment);
    for (size_t i = 0; i < SIM_QUANTITIES; i++)
        snapshot->quantities[i] += self->program_counts[i] - this_thread[i];
}

void self_counters_take(struct self_counters *self, struct snapshot *snapshot)
{
    if (self->is_simulated)
        take_from_simulator(self, snapshot);
    else
        take_from_kernel(self, snapshot);
}

struct reading self_counters_between(const struct self_counters *self,
                                     const struct snapshot *before, const struct snapshot *after,
                                     size_t column)
{
    if (self->is_simulated) {
        uint64_t quantity = self->counters.plan->counters.items[column]->encoding.config;
        uint64_t start = before->quantities[quantity];

        return (struct reading){.count = MAX(after->quantities[quantity], start) - start,
                                .is_present = true};
    }

    struct reading reading = after->readings[column];
    reading_subtract(&reading, before->readings[column]);
    reading.is_present &= before->readings[column].is_present;
    return reading;
}

void self_counters_skip(const struct self_counters *self, struct snapshot *snapshot,
                        const struct snapshot *before, const struct snapshot *after)
{
    for (size_t i = 0; i < self->counters.readings.columns && !self->is_simulated; i++)
        if (snapshot->readings[i].is_present)
            reading_add(&snapshot->readings[i], self_counters_between(self, before, after, i));
}
