/* Whether a run is simulated, and what then becomes of each output. */
#pragma once

#include "plan/plan.h"

/*
 * Decides options->simulate as far as that is possible before the events are known. An obstacle is
 * an error if the run must be simulated, and otherwise keeps it from being so.
 */
int simulate_settle_mode(struct plan_options *options, struct error *error);

/*
 * The plan's outputs have their native expressions; `simulated` has the simulator's for each.
 * Leaves the one to use, or a cause that covers both.
 */
void simulate_choose(const struct planner *planner, struct plan *plan,
                     const struct expression *simulated);

/* Adds a last pass for the simulator's counters, if any. Warns of its options that do nothing. */
void simulate_add_pass(struct arena *arena, struct plan *plan);

/* The set of the simulator's quantities that the plan needs. */
uint64_t simulate_quantities(const struct plan *plan);
/* The same for the operands of one expression. */
uint64_t simulate_quantities_of(const struct expression *expression);
/* Whether no output needs a part of sim-cycles in user mode by itself, or its mispredictions. */
bool simulate_needs_only_total_time(const struct plan *plan);
