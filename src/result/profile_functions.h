/* Works out a profile's functions and their lines from its paths. */
#pragma once

#include "result/profile.h"

/* Fills in each function's amounts, and sorts the functions. That renumbers them in the locations.
 */
void profile_sum_functions(struct arena *arena, struct profile *profile);

/* Fills in each function's `lines`, or warns if the profile has none. */
void profile_list_lines(struct arena *arena, struct profile *profile);

/* Returns each location's own amount, or NULL without memory. */
uint64_t *profile_location_amounts(struct arena *arena, const struct profile *profile);
