/* Makes a plan from a request. */
#pragma once

#include "plan/plan.h"

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *options, struct plan *plan, struct error *error);

/* The same for a list of events, as -e takes it. */
int plan_events(struct machine *machine, const char *list, const struct plan_options *options,
                struct plan *plan, struct error *error);
