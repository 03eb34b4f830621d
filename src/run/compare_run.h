/* Runs several commands in shuffled rounds, for `hwcount compare`. */
#pragma once

#include "analyze/compare.h"
#include "run/series.h"

/* A command, and the untimed ones that go with it. Each of those may be NULL. */
struct compare_command {
    char **command;
    char **prepare;          /* Runs before each run. */
    char **setup, **cleanup; /* Run before and after all the runs. */
};

struct compare_options {
    const struct compare_command *commands; /* One for each of the result's commands. */
    struct run_options run;                 /* All but its command hold for every command. */
    struct series_options series; /* With 0 runs, it takes as many as the intervals need. */
    int64_t budget_ns;
};

/*
 * Fills in the results and the comparisons. `last` gets the last run, which may have been refused
 * or have failed. Whatever the outcome, the results hold the rounds that were finished, if any.
 */
enum outcome compare_run(struct runner *runner, const struct plan *plan,
                         const struct compare_options *options, struct compare_result *compared,
                         struct result *last, struct error *error);
