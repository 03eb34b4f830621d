/* Answers --annotate: a function's source lines and instructions, each with its amount. */
#pragma once

#include "base/error.h"
#include "result/profile_rows.h"

/*
 * For each function that the pattern names, appends a row for it, its source lines and its
 * instructions. What cannot be shown is added to `notes`. The lines and their amounts are in the
 * profile, so they outlast a rebuild.
 */
int profile_annotate(struct arena *arena, const struct profile *profile, const char *pattern,
                     profile_row_vec *rows, string_vec *notes, struct error *error);
