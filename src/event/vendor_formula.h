/*
 * Translates the vendors' formulas into hwcount's own syntax, for this machine. Other metrics are
 * written out, constants are filled in, and an `if` on a constant keeps only the branch that holds.
 * A formula that is damaged, or needs what the machine lacks, comes back with `missing` set.
 */
#pragma once

#include "event/vendor_records.h"
#include "sys/machine.h"

/* The value in the metric's unit; or for a top-down node, as a fraction of 1. */
struct translation vendor_translate_value(struct machine *machine, const vendor_metric_vec *all,
                                          struct vendor_metric *metric);

/* A formula that is not 0 when the metric deserves attention. The metric must have a threshold. */
struct translation vendor_translate_threshold(struct machine *machine, const vendor_metric_vec *all,
                                              struct vendor_metric *metric);
