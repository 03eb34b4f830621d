/* Says in a few sentences why the estimated time or the memory rose, and where. */
#pragma once

#include "analyze/check.h"

/* Fills in checked->explanation. It needs the comparisons, and all of the run's functions. */
void check_explain(struct arena *arena, const struct result *baseline,
                   struct check_result *checked);
