/*
 * Reads saved results and merges them. Parsing is nearly all the work, so several threads share it.
 */
#pragma once

#include "analyze/merge.h"
#include "base/error.h"

/* The outcome, or the error, is that of reading the files one after the other. */
int merge_files(struct arena *arena, const string_vec *files, struct merged *merged,
                struct error *error);
