/* Runs a command again and again, for -r and --warmup. */
#pragma once

#include "result/repeats.h"
#include "run/measure.h"

struct series_options {
    unsigned runs; /* 0 without -r. */
    unsigned warmups;
    bool has_chosen_warmups; /* --warmup was given, if only with 0. */
    /* `share` is the part of the whole work that is done. The function may be NULL. */
    void (*on_progress)(unsigned runs, double share, int64_t elapsed_ns);
};

enum { MAX_RUNS = 1000000 };

/*
 * A run that fails ends the series, and the outcome is still OUTCOME_COUNTED: the result has that
 * run's exit, and the values of the runs before it, if there were any.
 */
enum outcome series_repeat(struct runner *runner, const struct plan *plan,
                           const struct run_options *options, const struct series_options *series,
                           struct result *result, struct error *error);

/* The rest is for callers that choose the order of the runs themselves. */
struct series {
    struct runner *runner;
    struct arena *arena;
    const struct series_options *options;
    struct error *error;
    int64_t began;
    struct result last;
    struct arena scratch; /* Holds `last`, unless that is the first run of its repeats. */
};

struct series series_begin(struct runner *runner, const struct series_options *options,
                           struct error *error);

/*
 * Adds a run that succeeds to `repeats`, unless that is NULL. One that fails gives OUTCOME_FAILED.
 */
enum outcome series_run_once(struct series *series, const struct plan *plan,
                             const struct run_options *options, struct repeats *repeats);

void series_show_progress(const struct series *series, unsigned runs, double share);

/* Returns the last run, whose memory now lasts as long as the series' arena. */
struct result series_end(struct series *series);
