/* Adds to a result what its runs do not know themselves. */
#pragma once

#include "run/measure_options.h"

/* Adds the host, its kernel, the rank and the user's tags. */
void describe_host(struct machine *machine, const struct measure_options *options,
                   struct run_info *run);

/*
 * Adds the CPU's name and the time of the start. Only JSON shows them, and reading /proc/cpuinfo is
 * slow enough for a launch to feel.
 */
void describe_for_saving(struct machine *machine, time_t started, struct run_info *run);

/* Adds how to read each set of metrics that was asked for. */
void describe_sets(struct arena *arena, const struct plan *plan, struct result *result);
