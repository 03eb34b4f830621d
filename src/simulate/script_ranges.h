/* Follows the map that a runtime is writing, to tell the simulator where --inside's functions are.
 */
#pragma once

#include <sys/types.h>

#include "simulate/range_table.h"

/* Zeroed, it has read nothing. */
struct script_ranges {
    off_t read_to;
    sim_range_vec ranges; /* By address, sorted and without overlaps. */
    string_vec functions; /* The name of each function of a script, to suggest a near one. */
};

/* Reads the lines that the map has gained. Returns whether the ranges have changed. */
bool script_ranges_update(struct arena *arena, struct script_ranges *ranges, const char *path,
                          const string_vec *names, struct arena *meanings_arena,
                          entry_meaning_vec *meanings);
