/* Plans the counters of top-down analysis, so that each fraction comes from one stretch of time. */
#pragma once

#include "plan/plan.h"

/* Groups that the planner makes have numbers above those of the user's braces. */
enum { FIRST_SLOTS_GROUP = MAX_EVENTS + 1, FIRST_TOPDOWN_GROUP = 2 * FIRST_SLOTS_GROUP };

/*
 * Sets the user_group of the counters of each top-down node. All of level 1 shares one group where
 * the PMU has room. Otherwise a node takes the first group that can hold all of its own counters,
 * even if that counts an event twice.
 */
void topdown_assign_groups(struct machine *machine, struct plan *plan);

static inline bool output_is_topdown(const struct output *output)
{
    return output->def.builtin && output->def.builtin->is_node;
}
