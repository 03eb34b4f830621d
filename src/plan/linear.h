/* An expression that only adds, subtracts and multiplies by whole numbers, as a weighted sum. */
#pragma once

#include "plan/expression.h"

struct term {
    const struct counter *counter;
    int64_t weight;
};
typedef VEC(struct term) term_vec;

/* Appends the expression's terms. Returns false if it is no such sum. */
bool linear_terms(struct arena *arena, const struct expression *expression, term_vec *terms);
