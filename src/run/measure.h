/* From a plan to a result. */
#pragma once

#include "run/options.h"
#include "run/runner.h"

enum outcome {
    OUTCOME_COUNTED,
    OUTCOME_REFUSED,   /* nothing was run; the result's values say why */
    OUTCOME_NOT_FOUND, /* the command; this and the next fill in the error */
    OUTCOME_CANNOT_RUN,
    OUTCOME_FAILED, /* only in a series */
};

/* Returns an outcome, or a negative errno. The result lives in `arena`. */
int measure(struct runner *runner, struct arena *arena, const struct plan *plan,
            const struct run_options *options, struct result *result, struct error *error);

/* The outcome of an exec that failed. */
enum outcome measure_refuse_command(const char *name, int exec_errno, struct error *error);
