/* Chooses, among an event's own encoding and the tables' formulas for it, the one to count. */
#pragma once

#include "plan/expression.h"

/* Fails only for bad input. What cannot be counted comes back with a reason. */
int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression);

/* Is it a formula for this event with these masks? */
bool formula_is_for_event(const struct event_def *def, const struct db_formula *row);

/* Is it a formula for this machine's CPU, or for the simulator if the planner simulates? */
bool formula_is_for_machine(struct planner *planner, const struct db_formula *row);

/* Does any of this machine's cores have a formula of its own for the event? */
bool formula_exists_here(struct machine *machine, const struct event_def *def);
