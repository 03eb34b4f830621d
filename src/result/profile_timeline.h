/* Sums a profile into rows for stretches of its time. */
#pragma once

#include "result/profile_rows.h"

/*
 * Returns up to `max_rows` rows, or one for each slice if that is 0. A row's total is all that fell
 * into it. Its name and its own amount are those of the heaviest function there.
 */
profile_row_vec profile_timeline_rows(struct arena *arena, const struct profile *profile,
                                      size_t max_rows);
