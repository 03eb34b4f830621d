/* What groups.c and schedule.c share as they arrange a plan's counters. Private to plan/. */
#pragma once

#include "plan/plan.h"

struct arranger {
    struct machine *machine;
    struct arena *arena;
    const struct plan_options *options;
    struct plan *plan;
    group_vec groups; /* A group that was merged into another, or refused, stays here empty. */
    counter_vec clocks;
    unsigned slots_groups; /* How many groups were made only so that `slots` can lead them. */
};

/* Returns the group's first hardware member, which tells whose counters it takes; or NULL. */
const struct counter *group_first_hardware(const struct group *group);

bool groups_share_pmu(const struct group *a, const struct group *b);

/* Asks the kernel whether the two groups would open, and run, as one. */
bool groups_fit_together(struct arranger *a, struct group *into, const struct group *from);

void groups_move_members(struct arranger *a, struct group *into, struct group *from);

/* Moves the members of `from` if they fit. Returns whether they did. */
bool groups_try_merge(struct arranger *a, struct group *into, struct group *from);

/* In schedule.c: gives each group its pass, its turn and its clock, and puts it in the plan. */
void schedule_groups(struct arranger *a);
