/* Answers --callers: who called a function, and what it called. */
#pragma once

#include "base/error.h"
#include "result/profile_rows.h"

/* Appends a row for the functions that the pattern names, and then their callers and callees. */
int profile_callers(struct arena *arena, const struct profile *profile,
                    const struct profile_view *view, const char *pattern, profile_row_vec *rows,
                    struct error *error);

/* Fills in the error, with the nearest names, for a pattern that names nothing in the profile. */
int profile_lacks_function(struct arena *arena, const struct profile *profile, const char *pattern,
                           struct error *error);
