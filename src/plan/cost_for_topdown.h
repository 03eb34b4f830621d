/* Where top-down analysis cannot be counted, the parts of sim-cycles answer the same question. */
#pragma once

#include "plan/expression.h"
#include "plan/plan.h"

/*
 * If so, takes the sets of top-down nodes and their outputs out of the plan, and puts the set
 * `cost` in. Returns the events that must then be added.
 */
struct spec_list cost_for_topdown(const struct planner *planner, struct plan *plan);
