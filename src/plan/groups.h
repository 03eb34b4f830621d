/* Which counters are opened together, and in which pass or turn. */
#pragma once

#include "plan/plan.h"

/* Fills in the plan's counters, groups, passes and turns from its outputs. */
void groups_arrange(struct machine *machine, const struct plan_options *options, struct plan *plan);

/* The same for counters that another plan chose, to be read by the thread that they count. */
void groups_arrange_counters(struct machine *machine, const counter_vec *counters,
                             struct plan *plan);
