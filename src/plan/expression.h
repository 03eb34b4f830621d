/* How a name is computed here: every output is a formula over counters. */
#pragma once

#include "event/request.h"
#include "plan/planned_event.h"

enum step_kind { STEP_NUMBER, STEP_ELAPSED, STEP_OPERAND, STEP_OPERATOR };

struct step {
    enum step_kind kind;
    char symbol;
    struct number number;
    struct planned_event *operand;
};

struct expression {
    VEC(struct step) steps; /* in postfix order */
    struct reason reason;   /* Why it cannot be counted, if so. */

    const char *formula; /* in the names of the events counted; NULL for a plain event */
    const char *via;
    enum match match;
    bool is_equivalent; /* another CPU's event stands in, for it or for an operand */
    string_vec notes;
    const char *unit;
};

enum {
    MAX_NESTED_METRICS = 16,
    MAX_NESTED_FORMULAS = MAX_NESTED_METRICS + 8,
    MAX_STEPS = 65536,
    /* Each level of parentheses holds back at most a sum's and a product's left side. */
    MAX_PENDING_VALUES = (MAX_NESTED_FORMULAS + 1) * 2 * (MAX_PARENTHESES + 1) + 1,
};

/* The state of planning one request. */
struct planner {
    struct machine *machine;
    const struct request *request;
    const struct plan_options *options;
    struct error *error;
    bool simulates; /* the recipes are for the simulator */
    size_t steps, depth;
    const struct metric *open_metrics[MAX_NESTED_METRICS];
    size_t open_count;
};

/* Each fails only for bad input. What cannot be counted comes back with `cause`. */
int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression);
int expression_of_metric(struct planner *planner, const struct metric *metric,
                         struct expression *expression);
int expression_of_formula(struct planner *planner, const struct event_def *def,
                          const struct db_formula *row, struct expression *expression);

/* Is it a formula for this event with these masks, and is it one for this machine's CPU? */
bool formula_is_for_event(const struct event_def *def, const struct db_formula *row);
bool formula_is_for_machine(struct planner *planner, const struct db_formula *row);

/* The operand, if the recipe is just one; else NULL. */
const struct planned_event *expression_single(const struct expression *expression);

#define OPERANDS_FOR(step, expression)                                                             \
    VEC_FOR (step, &(expression)->steps)                                                           \
        if ((step)->kind == STEP_OPERAND)
