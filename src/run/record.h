/* Runs a plan of one event, and makes a profile of it. */
#pragma once

#include "run/profile_collector.h"

/* With OUTCOME_REFUSED, the profile's event says why. */
enum outcome record(struct runner *runner, const struct plan *plan, const struct run_options *run,
                    const struct record_options *options, struct profile *profile,
                    struct error *error);
