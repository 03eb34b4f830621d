/* What a simulated value says about functions. */
#pragma once

#include "result/result.h"
#include "simulate/launch.h"

/*
 * Shares the totals out, so that `check` can name a cause. `totals` has a value for each of the
 * plan's outputs. Ratios get no functions.
 */
void simulator_add_functions(struct arena *arena, const struct simulation *simulation,
                             value_vec *totals);

/* Marks the value, if a function of --inside was inlined. */
void simulator_mark_approximate(struct arena *arena, const struct simulation *simulation,
                                const struct output *output, struct value *value);
