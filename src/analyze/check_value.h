/* One value against the baseline's: by how much it may rise, and whether it did. */
#pragma once

#include "analyze/check_task.h"

/* Is it the row in which --inside has the work of the other threads? */
bool check_is_other_threads(const struct check_task *task, const char *region);

/* Like result_value(). A run with one thread has no row for the others, whose values are then 0. */
struct value check_value_in(const struct check_task *task, const struct result *result,
                            const char *region, const char *key);

/* The limit is raised to any floor, and by what another engine or environment explains. */
struct comparison check_judge_value(const struct check_task *task, const struct result *result,
                                    const char *region, const char *key, double limit);

/* For a value that is not judged. Its verdict says whether it has moved by more than `limit`. */
struct comparison check_show_value(const struct value *before, const struct value *after,
                                   double limit);

/* Is it surely another count than the baseline's, by however little? For a suite's --update. */
bool check_has_moved(const struct result *baseline, const struct result *result);
