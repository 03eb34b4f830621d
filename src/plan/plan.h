/* A request, fitted to this machine. A finished plan is never changed. */
#pragma once

#include "plan/recipe.h"

struct output {
    const char *name;     /* as typed */
    struct event_def def; /* zeroed, but for its name and family, for a user's metric */
    unsigned user_group;
    struct recipe recipe;
};

struct plan {
    VEC(struct output) outputs;
    counter_vec counters; /* each once, however many outputs use it */
    group_vec groups;
    unsigned passes, turns;
    string_vec warnings, notes;
};

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *options, struct plan *plan, struct error *error);
