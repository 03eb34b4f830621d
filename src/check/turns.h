/*
 * A count that repeats need not be steady: one more instruction can move a collection, and so the
 * total. And with a clock that follows the work, a loop that runs for a fixed time always does the
 * same amount. check finds out both by running the command in other ways.
 */
#pragma once

#include "analyze/check.h"
#include "run/series.h"

/*
 * Gives each value of `result` its least and greatest figure over a few lengths of a turn, if
 * threads took turns. A check that is judged needs that only while it would not pass.
 */
int turns_measure_spread(struct runner *runner, const struct plan *plan, struct run_options run,
                         const struct check_task *task, struct result *result, struct error *error);

/* Sets `*is_timed` if most of the work lasts for a fixed time. A lesser part gets a warning. */
int turns_try_faster_clock(struct runner *runner, const struct plan *plan, struct run_options run,
                           struct result *result, bool *is_timed, struct error *error);

/* Fails with the remedy for such a command. */
int turns_refuse_timed(const struct run_options *run, struct error *error);
