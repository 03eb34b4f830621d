/* What a simulated value says about functions. */
#pragma once

#include "result/result.h"
#include "simulate/launch.h"
#include "simulate/segments.h"

/* What one function counted itself, in one benchmark or in the whole run. */
struct function_sum {
    const char *name, *file;
    size_t benchmark;
    uint64_t counts[SIM_QUANTITIES];
};
typedef VEC(struct function_sum) function_sum_vec;

/* `segments` is NULL unless the run is of a framework's benchmarks. */
function_sum_vec simulator_sum_functions(struct arena *arena, const struct simulation *simulation,
                                         const struct segments *segments);

/*
 * Shares the totals out, or each benchmark's values, so that `check` can name a cause. Ratios get
 * no functions.
 */
void simulator_add_functions(struct arena *arena, const struct simulation *simulation,
                             function_sum_vec sums, struct counts *counts);

/* Marks the value, if a function of --inside was inlined. */
void simulator_mark_approximate(struct arena *arena, const struct simulation *simulation,
                                const struct output *output, struct value *value);
