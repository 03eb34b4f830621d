/* What lies behind sim-cycles, so that `check` can say why it rose. */
#pragma once

#include "result/result.h"
#include "simulate/launch.h"
#include "simulate/segments.h"

/* Returns the index of sim-cycles among the plan's outputs, or -1. */
int simulator_estimate_in(const struct plan *plan);

/* Gives sim-cycles its parts, the counts that cause them, and its system calls. With `segments`, it
 * is each benchmark that gets them. */
void simulator_add_breakdown(struct arena *arena, const struct simulation *simulation,
                             const struct segments *segments, struct counts *counts);
