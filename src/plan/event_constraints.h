/* Events that count nothing alone, and events that cannot be asked for together. */
#pragma once

#include "plan/plan.h"

/*
 * An event that lacks the companion or the qualifier that it needs would read a false 0 on its own
 * CPU. With `may_refuse` it gets a reason there. Otherwise the plan gets a warning.
 */
void constraints_check_needs(struct machine *machine, bool may_refuse, struct plan *plan);

/* Fails if the plan has events whose modes cannot be mixed. */
int constraints_check_modes(const struct plan *plan, struct error *error);

/* Does `counter` count only while `other` does? */
bool constraints_needs_companion(const struct counter *counter, const struct counter *other);
