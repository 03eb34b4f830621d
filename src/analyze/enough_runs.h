/* Tells from the runs so far whether a check needs more of them. */
#pragma once

#include "analyze/check.h"

/* Returns how many runs the task needs in all, given the one or more that `so_far` holds. */
unsigned check_runs_needed(const struct check_task *task, const struct result *so_far);

/* Does the first run stand apart from the later ones, as when it had to fill a cache on disk? */
bool check_first_run_was_cold(const struct check_task *task, const struct result *so_far);

/* What cannot be judged at all counts as a pass here, since more runs would not help. */
enum check_verdict check_verdict_so_far(const struct check_task *task, const struct result *so_far);

/* Would more runs be wasted? They are if the runs so far pass, or cannot be judged at all. */
bool check_is_settled(const struct check_task *task, const struct result *so_far);
