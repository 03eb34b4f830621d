/* A request, fitted to this machine. A finished plan is never changed. */
#pragma once

#include "plan/cache_model.h"
#include "plan/expression.h"

struct output {
    const char *name;     /* as typed */
    struct event_def def; /* zeroed, but for its name and family, for a user's metric */
    bool is_own_metric;
    unsigned user_group;
    const char *modifiers; /* of that group, as typed; or NULL */
    struct expression expression;
};

struct plan {
    VEC(struct output) outputs;
    counter_vec counters; /* each once, however many outputs use it */
    group_vec groups;
    unsigned passes, turns;
    bool is_simulated; /* the last pass is */
    struct cache_model model;
    string_vec warnings, notes;
};

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *options, struct plan *plan, struct error *error);

static inline unsigned plan_pass_of(const struct plan *plan, const struct counter *counter)
{
    if (source_is_simulator(counter->source))
        return plan->passes - 1;
    return counter->group ? counter->group->pass : 0;
}
