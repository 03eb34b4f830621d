#include "run/simulator_values.h"

#include <sys/param.h>

#include "result/evaluate.h"

value_vec simulator_values_of(struct arena *arena, const struct plan *plan, const int64_t *counts)
{
    struct task_or_cpu nowhere = {.pid = -1, .cpu = -1};
    struct reading_table readings;
    struct counts evaluated = {0};

    if (!reading_table_create(arena, plan, (task_or_cpu_vec){&nowhere, 1, 0}, &readings))
        return evaluated.values;
    VEC_FOR (counter, &plan->counters)
        if (source_is_simulator((*counter)->source))
            *reading_table_cell(&readings, 0, (*counter)->index) = (struct reading){
                .count = (uint64_t)MAX(counts[(*counter)->encoding.config], 0), .is_present = true};
    evaluate_counts(&(struct evaluation){arena, plan, &readings, .is_region = true}, &evaluated);
    return evaluated.values;
}

void value_mark_approximate(struct arena *arena, struct value *value, const char *why)
{
    if (!why || value->reason.cause)
        return;
    value->match = MATCH_APPROXIMATE;
    value_add_note(arena, value, why);
}
