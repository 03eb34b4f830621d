/*
 * Each environment variable costs a program some work as it starts, so a check must not blame the
 * program when the variables are not the baseline's. The cost differs by far between programs. It
 * is therefore measured, with stand-ins: variables that have the name after an underscore.
 */
#pragma once

#include "run/options.h"

/* Adds a stand-in for each variable that the baseline had and the command lacks. */
void variables_stand_in_for_missing(struct arena *arena, const struct run_info *baseline,
                                    struct run_options *run);

/*
 * Adds a stand-in for each variable that is new since the baseline, so that a run shows what those
 * cost. Returns false if there is none.
 */
bool variables_double_new(struct arena *arena, const struct run_info *baseline,
                          struct run_options *run);
