/* Finds the runs of a series that lie so far from the rest that they spoil its mean. */
#pragma once

#include "result/result.h"

/*
 * Returns a warning that names such runs and the remedy, or NULL if there are none. It looks at the
 * elapsed time and then at each event, and speaks of the first that has outliers.
 */
const char *outliers_warning(struct arena *arena, const struct result *result);
