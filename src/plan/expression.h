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
    const char *via;     /* The graded formula that was chosen, as its table has it. */
    enum match match;
    bool is_equivalent; /* Another CPU's event stands in, for it or for an operand. */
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
    /* Those being expanded, outermost first. */
    const struct metric *open_metrics[MAX_NESTED_METRICS];
    size_t open_count;
};

#define NOT_SIMULATED reason_of("the simulator cannot count it", NULL)

/*
 * These fail only for bad input. What cannot be counted comes back with a reason. For an event
 * that may have formulas to choose from, call expression_of_event() in plan/choose.h.
 */
int expression_of_counter(struct planner *planner, const struct event_def *def,
                          struct expression *expression);
int expression_of_metric(struct planner *planner, const struct metric *metric,
                         struct expression *expression);
int expression_of_formula(struct planner *planner, const struct event_def *def,
                          const struct db_formula *row, struct expression *expression);

/* Returns the event if the expression is just one event, and otherwise NULL. */
const struct planned_event *expression_single(const struct expression *expression);
