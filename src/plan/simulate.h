/* Whether a run is simulated, and what then becomes of each output. */
#pragma once

#include "plan/plan.h"

/* An obstacle is an error if simulation was asked for, and otherwise keeps it from happening. */
int simulate_settle_mode(struct plan_options *options, struct error *error);

/*
 * The plan's outputs have their native expressions; `simulated` has the simulator's for each.
 * Leaves the one to use, or a cause that covers both.
 */
void simulate_choose(const struct planner *planner, struct plan *plan,
                     const struct expression *simulated);

/* The set of the simulator's quantities that the plan needs. */
uint64_t simulate_quantities(const struct plan *plan);
