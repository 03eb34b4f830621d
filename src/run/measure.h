/* From a plan to a result. */
#pragma once

#include "plan/plan.h"
#include "run/options.h"

enum outcome {
    OUTCOME_COUNTED,
    OUTCOME_REFUSED,   /* nothing was run; the result's values say why */
    OUTCOME_NOT_FOUND, /* the command; this and the next fill in the error */
    OUTCOME_CANNOT_RUN,
};

/* Returns an outcome, or a negative errno. It leaves the signals that end a run blocked. */
int measure(struct machine *machine, const struct plan *plan, const struct run_options *options,
            struct result *result, struct error *error);
