/* All that the report of a profile may show. Amounts are in units of the event. */
#pragma once

#include "result/result.h"

enum call_graph { CALLS_NONE, CALLS_BY_FRAME_POINTER, CALLS_BY_TABLES };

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
    struct run_info run;
    uint64_t period, frequency; /* one is 0, or in a simulation both */
    uint64_t samples, lost, throttles;
    enum call_graph call_graph;
    VEC(struct function) functions; /* heaviest first */
    VEC(struct stack) stacks;
};
