/*
 * Turns names into expressions. A name may be a formula over other names, so these call each other.
 * They fail only for bad input: what cannot be counted comes back with a reason.
 */
#pragma once

#include "plan/expression.h"

/* Chooses between the event's own encoding and the formulas that the tables have for it. */
int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression);
int expression_of_metric(struct planner *planner, const struct metric *metric,
                         struct expression *expression);
int expression_of_formula(struct planner *planner, const struct event_def *def,
                          const struct db_formula *row, struct expression *expression);

/* `text` is the formula or the threshold of `def`, which is a vendor's metric. */
int expression_of_vendor_formula(struct planner *planner, const struct event_def *def,
                                 const char *text, struct expression *expression);
