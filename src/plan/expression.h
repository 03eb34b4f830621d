/*
 * How a name is computed on this machine. An expression is a formula in which every name has been
 * replaced, through as many other formulas as it takes, by events that can be counted here.
 */
#pragma once

#include "event/dimension.h"
#include "event/request.h"
#include "plan/planned_event.h"

/* The kinds and the symbols mean what they do in a formula. */
struct expression_node {
    enum formula_kind kind;
    char symbol;
    struct number number;
    const struct planned_event *event;
    const struct per_core *per_core;
    VEC(struct expression_node) children;
};

struct expression {
    struct expression_node root;
    VEC(struct planned_event *) operands; /* The events at the leaves, from left to right. */
    struct dimension dimension;
    struct reason reason; /* Why it cannot be counted, if so. */

    const char *formula; /* Its text, in the names of the events counted. NULL for one event. */
    const char *via;     /* The preset's or equivalent's formula, as its table has it. */
    enum match match;
    bool is_equivalent; /* Another CPU's event stands in, for it or for an operand. */
    bool is_ungrouped;  /* A vendor's rule keeps its events from being put in one group. */
    string_vec notes;
    const char *unit;
};

enum {
    MAX_NESTED_METRICS = 16,
    MAX_NESTED_FORMULAS = MAX_NESTED_METRICS + 8,
    MAX_TERMS = 65536,
};

/* The state of planning one request. */
struct planner {
    struct machine *machine;
    const struct request *request;
    const struct plan_options *options;
    struct error *error;
    bool simulates;         /* The expressions are for the simulator. */
    const struct pmu *core; /* The one kind of core that is being planned for, or NULL. */
    size_t terms, depth;
    string_vec
        simulated_calls; /* The names of the call: events, in the order of their quantities. */
    /* The expression of each event in the vendors' formulas, which name a few events many times. */
    struct map vendor_operands;
    bool is_in_braces; /* The output is in a user's group, and so cannot share those. */
    /* The user's metrics that are being expanded, the outermost first. */
    const struct metric *open_metrics[MAX_NESTED_METRICS];
    size_t open_count;
};

#define NOT_SIMULATED reason_of("the simulator cannot count it", NULL)

/* Returns the event if the expression is just one event, and otherwise NULL. */
static inline const struct planned_event *expression_single(const struct expression *expression)
{
    return expression->root.event;
}
