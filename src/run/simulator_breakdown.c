#include "run/simulator_breakdown.h"

#include <sys/param.h>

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

static int64_t for_one(int64_t count, uint64_t iterations)
{
    return (MAX(count, 0) + (int64_t)iterations / 2) / (int64_t)iterations;
}

static void add_breakdown(struct arena *arena, struct journal journal,
                          const struct segments *segments, size_t benchmark, uint64_t iterations,
                          struct value *value)
{
    uint64_t sums[SIM_QUANTITIES] = {0};
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        int weight =
            entry.head.kind == SIM_THREAD ? segments_weight(segments, offset, benchmark) : 0;

        for (size_t i = 0; weight && i < SIM_QUANTITIES; i++)
            sums[i] += (uint64_t)weight * entry.counts[i];
    }
    for (size_t i = 0; i < ARRAY_SIZE(events); i++)
        VEC_ADD(
            arena, &value->breakdown,
            (struct function_count){
                events[i], NULL, for_one((int64_t)sums[db_find(events[i])->config], iterations)});
    value->system_calls = journal_system_calls(arena, journal, segments, benchmark);
    VEC_FOR (call, &value->system_calls)
        *call = (struct system_call_count){call->name, for_one(call->calls, iterations),
                                           for_one(call->cycles, iterations)};
}

void simulator_add_breakdown(struct arena *arena, const struct simulation *simulation,
                             const struct segments *segments, struct counts *counts)
{
    int index = simulator_estimate_in(simulation->plan);

    if (index >= 0 && !segments)
        add_breakdown(arena, simulation->journal, NULL, 0, 1, &counts->values.items[index]);
    for (size_t i = 0; index >= 0 && segments && i < counts->regions.count && !arena->failed; i++) {
        const struct row *row = &counts->regions.items[i];

        add_breakdown(arena, simulation->journal, segments, i, row->calls,
                      &row->values.items[index]);
    }
}
