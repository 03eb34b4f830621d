/* Events that count nothing alone, and events that cannot be asked for together. */
#pragma once

#include "plan/plan.h"

/* Adds a warning to the plan for each need that is not met. */
void constraints_warn(struct arena *arena, struct plan *plan);

/* Fails if the plan has events whose modes cannot be mixed. */
int constraints_check_modes(const struct plan *plan, struct error *error);

/* Does `counter` count only while `other` does? */
bool constraints_needs_companion(const struct counter *counter, const struct counter *other);
