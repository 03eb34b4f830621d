/* Joins the expressions that each kind of core of a hybrid CPU has for one name. */
#pragma once

#include "plan/expression.h"

struct core_expression {
    const struct pmu *core;
    struct expression value;
    struct expression weight; /* For a top-down node, the core's slots. Otherwise it is zeroed. */
};
typedef VEC(struct core_expression) core_expression_vec;

/*
 * What a FORMULA_PER_CORE node holds. Its number is the sum over the cores, or their weighted
 * mean. A core whose expression has a reason is missing from it, which matters only if the
 * program runs there.
 */
struct per_core {
    core_expression_vec cores;
    bool is_weighted;
    struct reason missing; /* What to say if the program does run on such a core. */
};

int per_core_join(struct planner *planner, const struct event_def *def, core_expression_vec cores,
                  struct expression *whole);
