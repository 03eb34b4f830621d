/* The table of `record --by syscall`. */
#pragma once

#include "result/profile_rows.h"
#include "simulate/launch.h"

/* Do system calls add to this event? */
bool system_calls_have_share(const term_vec *terms);

/* Returns a row for each call and one for the rest, the heaviest first, if they have a share. */
profile_row_vec system_call_rows(struct arena *arena, struct journal journal,
                                 const term_vec *terms);
