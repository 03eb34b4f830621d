/* Runs a command for `hwcount check`, as often as its verdict needs. */
#pragma once

#include "analyze/check.h"
#include "run/measure_options.h"

/*
 * With OUTCOME_COUNTED, `result` has the means of the runs, and the functions' counts of one. With
 * any other outcome, it is the run that was refused, or that failed otherwise than the baseline's.
 */
enum outcome check_run(struct runner *runner, const struct plan *plan,
                       const struct measure_options *options, const struct check_task *task,
                       struct result *result, struct error *error);
