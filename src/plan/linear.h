/* A recipe that only adds, subtracts and multiplies by whole numbers, as a list of terms. */
#pragma once

#include "plan/expression.h"

struct term {
    const struct counter *counter;
    int64_t weight;
};
typedef VEC(struct term) term_vec;

/* False for any other recipe. */
bool linear_terms(struct arena *arena, const struct expression *expression, term_vec *terms);
