/* All that the report of a profile may show. Amounts are in units of the event. */
#pragma once

#include "profile/stacks.h"
#include "result/result.h"

struct source_line {
    const char *file;
    int64_t number;
    uint64_t self;
};

struct function {
    const char *name, *file;
    uint64_t self, total;
    VEC(struct source_line) lines; /* heaviest first */
};

struct stack {
    index_vec functions; /* the outermost first */
    uint64_t weight;
};

struct profile {
    struct value event; /* its number is the sum over the functions */
    string_vec command;
    const char *subject;
    struct exit_info exit;
    const char *cache_model;    /* NULL unless it was simulated, and so counted and not sampled */
    uint64_t period, frequency; /* one is 0, or in a simulation both */
    uint64_t samples, lost, throttles;
    enum call_graph call_graph;
    VEC(struct function) functions; /* heaviest first */
    VEC(struct stack) stacks;
    string_vec warnings, notes;
};

/* Fills in the functions, the stacks, the event's number, and a warning for each nameless binary.
 */
void profile_name(struct profile *profile, struct stacks *stacks, bool with_lines);
