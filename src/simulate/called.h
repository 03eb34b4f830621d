/* The functions whose entries the simulator counts, for the events call:FUNCTION. */
#pragma once

#include "base/error.h"
#include "plan/plan.h"
#include "simulate/range_table.h"

/* What one file, or all that ran, had of them. Each member is a set of quantities. */
struct called_findings {
    uint64_t found, inlined, indirect;
};

/* Returns the plan's counters for them. */
counter_vec called_counters(struct arena *arena, const struct plan *plan);

/* Appends a SIM_RANGE_CALLED for each entry in the file, in the order of the entries. */
struct called_findings called_add_ranges(struct arena *arena, struct binary *binary,
                                         const counter_vec *counters, sim_range_vec *ranges);

/* Fails if one of them was in none of the files at `paths`, since a 0 would then mean nothing. */
int called_check(struct arena *arena, const counter_vec *counters, struct called_findings findings,
                 const string_vec *paths, struct error *error);
