/* Runs several commands in shuffled rounds, for `hwcount compare`. */
#pragma once

#include "analyze/compare.h"
#include "run/series.h"

struct compare_options {
    struct series_options series; /* With 0 runs, it takes as many as the intervals need. */
    int64_t budget_ns;
    char **prepare; /* A command to run untimed before each run, or NULL. */
};

/* `commands` has one entry for each of `compared`. `last` gets a run that was refused or failed. */
enum outcome compare_run(struct runner *runner, const struct plan *plan,
                         const struct run_options *commands, const struct compare_options *options,
                         struct compare_result *compared, struct result *last, struct error *error);
