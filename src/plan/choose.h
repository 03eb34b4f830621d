/* Which of the formulas that the tables have for an event suit this machine. */
#pragma once

#include "plan/expression.h"

/* Is it a formula for this event with these masks? */
bool formula_is_for_event(const struct event_def *def, const struct db_formula *row);

/* Is it a formula for this machine's CPU, or for the simulator if the planner simulates? */
bool formula_is_for_machine(struct planner *planner, const struct db_formula *row);

/* Does any of this machine's cores have a formula of its own for the event? */
bool formula_exists_here(struct machine *machine, const struct event_def *def);

/* An event that takes several counters has a formula over its own masks, which name the parts. */
const struct db_formula *formula_of_own_masks(const struct event_def *def);

/* Does the event have formulas for single models of CPU, while this model is unknown? */
bool formula_lacks_cpu(struct planner *planner, const struct event_def *def);

/* Must each kind of core of this hybrid CPU have a formula chosen for it? */
bool formula_differs_by_core(struct planner *planner, const struct event_def *def);

struct reason formula_why_none(struct planner *planner, const struct event_def *def);
