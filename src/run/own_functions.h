/*
 * Shares sim-cycles out among the user's own functions. What the system's libraries and the
 * language's standard library do goes to the innermost other function that has called them.
 */
#pragma once

#include "run/path_functions.h"

/* Asks for the call paths. Returns the index of the output that they share out, or -1. */
int own_functions_prepare(struct arena *arena, const struct plan *plan,
                          struct sim_settings *settings);

/* `segments` is NULL unless the run is of a framework's benchmarks. */
path_sum_vec own_functions_sum(struct arena *arena, const struct simulation *simulation,
                               const struct segments *segments);

/* Gives them to that output of the totals, or of each benchmark. */
void own_functions_add(struct arena *arena, path_sum_vec sums, size_t output,
                       struct counts *counts);
