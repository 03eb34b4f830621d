#include "run/simulator_breakdown.h"

#include "simulate/system_calls.h"

/* The simulator counts all of these whenever it estimates time. */
static const char *const events[] = {
    "sim-cycles-core",     "sim-cycles-branch",  "sim-cycles-memory",  "sim-cycles-kernel",
    "sim-instructions",    "sim-rep-bytes",      "sim-mispredictions", "sim-l2-load-misses",
    "sim-l2-store-misses", "sim-sharing-misses", "sim-page-faults"};

int simulator_estimate_in(const struct plan *plan)
{
    VEC_FOR (output, &plan->outputs)
        if (output->def.builtin == db_find("sim-cycles") && !output->expression.reason.cause)
            return (int)(output - plan->outputs.items);
    return -1;
}

void simulator_add_breakdown(struct arena *arena, const struct simulation *simulation,
                             value_vec *totals)
{
    int index = simulator_estimate_in(simulation->plan);
    uint64_t sums[SIM_QUANTITIES] = {0};
    struct journal_entry entry;

    if (index < 0)
        return;
    for (size_t offset = 0; journal_next(simulation->journal, &offset, &entry);)
        for (size_t i = 0; entry.head.kind == SIM_THREAD && i < SIM_QUANTITIES; i++)
            sums[i] += entry.counts[i];

    struct value *value = &totals->items[index];
    for (size_t i = 0; i < ARRAY_SIZE(events); i++)
        VEC_ADD(
            arena, &value->breakdown,
            (struct function_count){events[i], NULL, (int64_t)sums[db_find(events[i])->config]});
    value->system_calls = journal_system_calls(arena, simulation->journal);
}
