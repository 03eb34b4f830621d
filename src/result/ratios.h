/* The ratios that stand beside events unasked, such as instructions per cycle. */
#pragma once

#include "plan/plan.h"
#include "result/result.h"

/* `values` are those of the plan's outputs, in order. */
void ratios_add(const struct plan *plan, value_vec *values, int64_t elapsed_ns);
