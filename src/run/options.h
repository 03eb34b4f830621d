/* How one run of a command, or one attach, is to be made. */
#pragma once

#include "base/text.h"
#include "result/result.h"
#include "sys/sim_protocol.h"
#include "sys/tasks.h"

/* How the simulator's threads take turns under --stable. All zeros is the usual way. */
struct turn_options {
    bool is_off;       /* They do not, as for a baseline that was made so. */
    unsigned length;   /* In instructions. */
    double clock_rate; /* As a multiple of the usual one. */
};

enum { USUAL_TURN_LENGTH = 1000000 };

struct run_options {
    char **command;    /* NULL if there is none. */
    const char *input; /* The file for its standard input, or NULL for hwcount's own. */
    bool is_silenced;  /* Its output is discarded. */
    bool joins_stdout; /* Its output goes to standard error, as the report takes stdout. */
    /* What hwcount adds for its own ends: NAME=VALUE, or NAME to take out. */
    string_vec environment;
    string_vec user_environment; /* As given to --env: NAME=VALUE to set, or NAME to pass on. */
    enum stability stability;
    /*
     * For a baseline of 0.1.0: --stable does not fix the stack, --inside follows no new thread, and
     * another thread's write causes no miss.
     */
    bool is_as_first_version;
    struct turn_options turns;
    bool times_in_full;   /* sim-cycles is not estimated from samples. */
    bool ignores_failure; /* A status other than 0 does not end a series. */
    bool ends_on_signal;  /* A signal that stops hwcount ends the command as --timeout does. */

    pid_vec pids, tids;
    range_vec cpus;
    const char *cgroup;
    bool on_cpus; /* It counts on `cpus`, or on all CPUs if that is empty. */

    bool per_thread, per_cpu, no_inherit, in_passes, is_strict, has_regions;
    const struct framework *framework; /* Each of its benchmarks gets a row. It may be NULL. */
    bool per_call;                     /* With --inside, the values are for one call. */
    bool names_scripts;                /* --scripts was given. */
    bool keeps_functions; /* Simulated totals also get their counts for each function. */
    int64_t interval_ns, delay_ns, timeout_ns; /* Each is 0 if it was not given. */

    /* A failure of `on_tick` ends the ticks.  `on_pass` may be NULL. */
    int (*on_tick)(const struct tick *tick, void *context);
    bool (*is_stalled)(void *context); /* The tick is then left out, and the next is longer. */
    void (*on_pass)(unsigned done, unsigned passes);
    void *context;
};

static inline struct sim_turns run_turns(const struct run_options *options)
{
    enum { PICOSECONDS = 500 };
    struct turn_options turns = options->turns;

    if (turns.is_off || options->stability == STABILITY_OFF)
        return (struct sim_turns){0};
    return (struct sim_turns){
        .length = turns.length ? turns.length : USUAL_TURN_LENGTH,
        .picoseconds = (uint32_t)(PICOSECONDS * (turns.clock_rate ? turns.clock_rate : 1))};
}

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

/* Does a run that ended so keep later passes and runs from being made? */
static inline bool run_has_failed(const struct run_options *options, struct exit_info exit)
{
    return exit.timed_out || (exit_status_of(exit) && !options->ignores_failure);
}
