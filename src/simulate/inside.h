/* What became of the functions that --inside named. */
#pragma once

#include "result/run_info.h"
#include "simulate/journal.h"
#include "simulate/range_server.h"

/*
 * Fills in `run->inside`, and fails if one of the names never ran. `approximation` is set to why
 * the counts are approximate, or to NULL.
 */
int inside_collect(struct arena *arena, struct journal journal, const struct range_server *server,
                   struct run_info *run, const char **approximation, struct error *error);
