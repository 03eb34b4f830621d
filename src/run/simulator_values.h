/* Values from the simulator's counts, for rows that no reading of a counter stands behind. */
#pragma once

#include "plan/plan.h"
#include "result/result.h"

/* `counts` has one for each quantity. Any that is negative is taken for 0. */
value_vec simulator_values_of(struct arena *arena, const struct plan *plan, const int64_t *counts);

/* Does nothing if `why` is NULL. */
void value_mark_approximate(struct arena *arena, struct value *value, const char *why);
