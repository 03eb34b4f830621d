/* Whether a simulated count is the same in each run, and if not, why. */
#pragma once

#include "result/result.h"

/* Counts that are within this share of each other are taken to be the same. */
#define REPEAT_TOLERANCE 1e-4

/* Did the simulator give each value that was counted? */
bool result_is_simulated(const struct result *result);

/* Do any runs differ, in a total or in a region? One run shows no difference. */
bool result_varies(const struct result *result);

/* Returns a warning with the likely cause if a simulated count varies, or else NULL. */
const char *variation_warning(struct arena *arena, const struct result *result);

/* Returns the share by which a simulated value's runs may differ, and still count as repeating. */
double repeat_tolerance_of(const struct value *value);
