/* Running commands again and again: one of them, or several in turn. */
#pragma once

#include "analyze/compare.h"
#include "run/measure.h"

struct series_options {
    unsigned runs; /* 0 for one that is no series; in a contest, for as many as it takes */
    unsigned warmups;
    int64_t budget_ns;
    char **prepare; /* a command to run untimed before each run of a contest, or NULL */
    /* `share` is of the whole work. It may be NULL. */
    void (*on_progress)(unsigned runs, double share, int64_t elapsed_ns);
};

enum { MAX_RUNS = 1000000 };

/*
 * Returns as measure() does. A run that fails ends the series: the result has its exit, and the
 * values of the runs before it, if there were any.
 */
int series_repeat(struct runner *runner, const struct plan *plan, const struct run_options *options,
                  const struct series_options *series, struct result *result, struct error *error);

/*
 * Runs the contest's commands, one of `options` each, in shuffled rounds. Returns as measure()
 * does, with the refused run in `last`; or OUTCOME_FAILED, with the failed one.
 */
int series_compare(struct runner *runner, const struct plan *plan,
                   const struct run_options *options, const struct series_options *series,
                   struct compare_result *compared, struct result *last, struct error *error);
