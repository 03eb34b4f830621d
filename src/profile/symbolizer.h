/* Turns the stacks of addresses that a run gathered into a profile of named functions. */
#pragma once

#include "profile/stacks.h"

/* Fills in the functions, the stacks and the event's total, and warns of binaries without names. */
void profile_name(struct profile *profile, struct stacks *stacks, bool with_lines);
