/* Shares a simulated count out among a script's functions, so that `check` can name a cause. */
#pragma once

#include "run/path_functions.h"

/*
 * Has the simulator charge each instruction to the innermost generated code that has not returned.
 * It can do so for one event. Returns the index of that output, or -1 if none will do.
 */
int script_functions_prepare(struct arena *arena, const struct plan *plan,
                             struct sim_settings *settings);

/*
 * Returns none if the run named no function of a script, and warns if its runtime cannot.
 * `segments` is NULL unless the run is of a framework's benchmarks.
 */
path_sum_vec script_functions_sum(struct arena *arena, const struct simulation *simulation,
                                  const struct segments *segments, struct run_info *run);

/* Puts the sums in place of the runtime's functions, in the values of that output. */
void script_functions_replace(struct arena *arena, path_sum_vec sums, size_t output,
                              struct counts *counts);
