/*
 * The dimension of a formula, which tells an amount from a ratio. Amounts, such as counts and
 * times, can be summed over runs, threads and ranks. Ratios and rates cannot.
 */
#pragma once

#include "event/formula.h"

struct dimension {
    bool is_constant; /* It holds no event, and so fits beside anything in a sum. */
    int power;        /* Twice the work multiplies the value by 2 to this power. */
};

#define DIMENSION_CONSTANT ((struct dimension){.is_constant = true})
#define DIMENSION_AMOUNT ((struct dimension){.power = 1})
#define DIMENSION_RATIO ((struct dimension){.power = 0})

/*
 * Returns the dimension of `parent`'s children up to the one at `position`, given that of the ones
 * before it. Start with DIMENSION_CONSTANT.
 */
struct dimension dimension_add_child(const struct formula *parent, size_t position,
                                     struct dimension so_far, struct dimension child);

static inline bool dimension_is_ratio(struct dimension dimension)
{
    return !dimension.is_constant && dimension.power != 1;
}

/*
 * Judges a formula by its text, for saved results that do not say what their values are. A name
 * that the event tables lack is taken for an amount.
 */
bool formula_text_is_ratio(struct arena *arena, const char *text);
