/* What to count on, and for how long. */
#pragma once

#include "base/text.h"
#include "result/result.h"
#include "sys/tasks.h"

struct run_options {
    char **command;         /* NULL for none */
    bool is_silenced;       /* the command's output is discarded */
    bool joins_stdout;      /* the command's goes to stderr, as the report takes stdout */
    string_vec environment; /* NAME=VALUE to add to the command's, or NAME to take out */

    pid_vec pids, tids;
    range_vec cpus;
    const char *cgroup;
    bool on_cpus; /* on `cpus`, or on all where that is empty */

    bool per_thread, per_cpu, no_inherit, in_passes, is_strict, has_regions;
    bool keeps_functions; /* Simulated totals also get their counts for each function. */
    int64_t interval_ns, delay_ns, timeout_ns; /* 0 for none */

    /* A failure of `on_tick` ends the ticks. Either may be NULL. */
    int (*on_tick)(const struct tick *tick, void *context);
    void (*on_pass)(unsigned done, unsigned passes);
    void *context;
};

/* Is the subject something already running? A command then only sets the duration. */
static inline bool run_attaches(const struct run_options *options)
{
    return options->pids.count || options->tids.count || options->on_cpus;
}

/* Are the threads and processes that start later included? */
static inline bool run_inherits(const struct run_options *options)
{
    return !options->no_inherit && !options->tids.count;
}
