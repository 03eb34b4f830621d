#include "count/self_counters.h"

#include <string.h>
#include <sys/resource.h>

#include "plan/simulate.h"

int self_counters_open(struct self_counters *m, struct machine *machine, const struct plan *plan,
                       bool includes_threads, struct error *error)
{
    task_or_cpu_vec self = {0};

    *m = (struct self_counters){
        .counters = {.machine = machine,
                     .arena = machine->arena,
                     .plan = plan,
                     .options = {.inherits = includes_threads, .is_own = true}},
        .is_simulated = plan->is_simulated};
    if (m->is_simulated) {
        uint64_t moment = simulator_ask(SIM_WATCH, simulate_quantities(plan), 0);

        if (!moment)
            return ERROR(error, EOPNOTSUPP, "this program does not run in the simulator");
        m->moment = includes_threads ? moment : 0;
    }
    VEC_ADD(machine->arena, &self, (struct task_or_cpu){.pid = 0, .cpu = -1});
    return counters_open(&m->counters, self, error);
}

void self_counters_stop(struct self_counters *m)
{
    VEC_FOR (open, &m->counters.groups)
        kernel_perf_disable(open->members.items[0].fd);
}

struct snapshot *self_counters_new_snapshot(struct self_counters *m)
{
    size_t size = sizeof(struct snapshot) + m->counters.readings.columns * sizeof(struct reading);
    struct snapshot *snapshot = arena_array(m->counters.arena, 1, size);

    /* Touched now, so that its page faults are not counted later. */
    if (snapshot)
        explicit_bzero(snapshot, size);
    return snapshot;
}

void self_counters_take_natively(struct self_counters *m, struct snapshot *snapshot)
{
    struct open_counters *c = &m->counters;

    counters_read(c);
    reading_table_apply_clocks(&c->readings, c->plan);
    memcpy(snapshot->readings, c->readings.cells, c->readings.columns * sizeof(struct reading));
    VEC_FOR (counter, &c->plan->counters) {
        struct rusage usage;

        snapshot->readings[(*counter)->index].is_present &=
            !c->readings.reasons[(*counter)->index].cause;

        /* Only context switches are ever taken from there. */
        if ((*counter)->source == SOURCE_RUSAGE && getrusage(RUSAGE_THREAD, &usage) == 0)
            snapshot->readings[(*counter)->index] = (struct reading){
                .count = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw), .is_present = true};
    }
}

struct reading self_counters_between(const struct self_counters *m, const struct snapshot *before,
                                     const struct snapshot *after, size_t column)
{
    struct reading reading = after->readings[column];

    if (m->is_simulated) {
        uint64_t quantity = m->counters.plan->counters.items[column]->encoding.config;

        return (struct reading){.count = after->quantities[quantity] - before->quantities[quantity],
                                .is_present = true};
    }
    reading_subtract(&reading, before->readings[column]);
    reading.is_present &= before->readings[column].is_present;
    return reading;
}

void self_counters_skip(const struct self_counters *m, struct snapshot *snapshot,
                        const struct snapshot *before, const struct snapshot *after)
{
    for (size_t i = 0; i < SIM_QUANTITIES; i++)
        snapshot->quantities[i] += after->quantities[i] - before->quantities[i];
    for (size_t i = 0; i < m->counters.readings.columns && !m->is_simulated; i++)
        if (snapshot->readings[i].is_present)
            reading_add(&snapshot->readings[i], self_counters_between(m, before, after, i));
}
