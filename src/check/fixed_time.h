/*
 * With a clock that follows the work, a loop that runs for a fixed time always does the same amount
 * of it, and would always pass. check finds such a loop by running with other rates of the clock.
 */
#pragma once

#include "analyze/check.h"
#include "run/series.h"

/* Work that lasts for a fixed time. */
struct fixed_time {
    double share;       /* Of the count, or 0 if it is too small to hide a regression. */
    const char *region; /* NULL for the whole run. */
};

/* `result` is of the usual rate. */
int fixed_time_find(struct runner *runner, const struct plan *plan, const struct run_options *run,
                    const struct check_task *task, const struct result *result,
                    struct fixed_time *found, struct error *error);

/* Fails with the remedy for such a command. */
int fixed_time_refuse(struct arena *arena, const struct run_options *run, struct fixed_time found,
                      struct error *error);
