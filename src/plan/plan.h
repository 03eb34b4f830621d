/* A request, fitted to this machine. A finished plan is never changed. */
#pragma once

#include "plan/cache_model.h"
#include "plan/expression.h"

/* One row of the report. */
struct output {
    const char *name;     /* The name as it was typed. */
    struct event_def def; /* For a user's metric, this has only a name and a family. */
    const struct spec *spec;
    const struct metric *metric; /* The user's metric that it reports, or NULL. */
    struct expression expression;
    const struct expression *threshold; /* A vendor's test of whether the value is high, or NULL. */
};

/* Do the terms period= or freq= say how often to sample it? */
static inline bool output_has_rate(const struct output *output)
{
    return output->def.period || output->def.frequency;
}

struct plan {
    VEC(struct output) outputs;
    VEC(const struct db_set *) sets; /* Those of -M that the outputs come from. */
    counter_vec counters;            /* Each is here once, however many outputs use it. */
    group_vec groups;
    counter_vec core_clocks; /* On a hybrid CPU, these run while a task is on each kind of core. */
    unsigned passes, turns;
    bool is_by_thread;   /* Each thread reports its own counts, with unsound enabled times. */
    bool is_multiplexed; /* The counters of some kind of core do not all fit at once. */
    bool is_simulated;   /* The last pass runs in the simulator. */
    struct simulator_options simulator;
    struct cache_model model;
    string_vec warnings, notes;
    const char *notice; /* A line to print before the run, or NULL. */
};

/* What does the counting in a pass. */
enum pass_kind { PASS_KERNEL, PASS_SIMULATOR, PASS_KINDS };

static inline enum pass_kind plan_pass_kind(const struct plan *plan, unsigned pass)
{
    return plan->is_simulated && pass + 1 == plan->passes ? PASS_SIMULATOR : PASS_KERNEL;
}

static inline unsigned plan_pass_of(const struct plan *plan, const struct counter *counter)
{
    if (source_is_simulator(counter->source))
        return plan->passes - 1;
    return counter->group ? counter->group->pass : 0;
}
