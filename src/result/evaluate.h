/* From readings to values. */
#pragma once

#include "result/evaluation.h"

void evaluate_counts(const struct evaluation *evaluation, struct counts *counts);

/* All that is known of an output before counting: how it will be had, or why not. No number. */
struct value evaluate_prospect(const struct output *output, const struct reading_table *readings);
