/*
 * Saves the regions that a program collected itself, as a result that `hwcount report` shows and
 * merges.
 */
#pragma once

#include "plan/plan.h"
#include "result/result.h"

/* Writes FOLDER/rank_N.json or, outside an MPI job, FOLDER/process_PID.json. */
int region_file_write(struct arena *arena, const char *folder, const struct plan *plan,
                      const struct result *result, struct error *error);
