#include "count/self_counters.h"

#include <string.h>
#include <sys/resource.h>

#include "plan/simulate.h"

int meter_open(struct meter *m, struct machine *machine, const struct plan *plan,
               bool includes_threads, struct error *error)
{
    site_vec self = {0};

    *m = (struct meter){.counting = {.machine = machine,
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
    VEC_ADD(machine->arena, &self, (struct site){.pid = 0, .cpu = -1});
    return counting_open(&m->counting, self, error);
}

void meter_stop(struct meter *m)
{
    VEC_FOR (open, &m->counting.groups)
        kernel_perf_disable(open->members.items[0].fd);
}

struct snapshot *meter_new_snapshot(struct meter *m)
{
    size_t size = sizeof(struct snapshot) + m->counting.sheet.columns * sizeof(struct reading);
    struct snapshot *snapshot = arena_array(m->counting.arena, 1, size);

    /* Touched now, so that its page faults are not counted later. */
    if (snapshot)
        explicit_bzero(snapshot, size);
    return snapshot;
}

void meter_take_natively(struct meter *m, struct snapshot *snapshot)
{
    struct counting *c = &m->counting;

    counting_read(c);
    sheet_apply_clocks(&c->sheet, c->plan);
    memcpy(snapshot->readings, c->sheet.cells, c->sheet.columns * sizeof(struct reading));
    VEC_FOR (counter, &c->plan->counters) {
        struct rusage usage;

        snapshot->readings[(*counter)->index].is_present &= !c->sheet.refusals[(*counter)->index];

        /* Only context switches are ever taken from there. */
        if ((*counter)->source == SOURCE_RUSAGE && getrusage(RUSAGE_THREAD, &usage) == 0)
            snapshot->readings[(*counter)->index] = (struct reading){
                .count = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw), .is_present = true};
    }
}

struct reading meter_between(const struct meter *m, const struct snapshot *before,
                             const struct snapshot *after, size_t column)
{
    struct reading reading = after->readings[column];

    if (m->is_simulated) {
        uint64_t quantity = m->counting.plan->counters.items[column]->encoding.config;

        return (struct reading){.count = after->quantities[quantity] - before->quantities[quantity],
                                .is_present = true};
    }
    reading_subtract(&reading, before->readings[column]);
    reading.is_present &= before->readings[column].is_present;
    return reading;
}

void meter_skip(const struct meter *m, struct snapshot *snapshot, const struct snapshot *before,
                const struct snapshot *after)
{
    for (size_t i = 0; i < SIM_QUANTITIES; i++)
        snapshot->quantities[i] += after->quantities[i] - before->quantities[i];
    for (size_t i = 0; i < m->counting.sheet.columns && !m->is_simulated; i++)
        if (snapshot->readings[i].is_present)
            reading_add(&snapshot->readings[i], meter_between(m, before, after, i));
}
