/*
 * A count that repeats need not be steady. One more instruction can change the order of the
 * threads, and with that what a JIT compiles or when a collector runs. check sees this by running
 * the command with other lengths of a turn. Each length gives one sample of the count.
 */
#pragma once

#include "analyze/check_task.h"

enum {
    LENGTHS_TO_SEE_ORDER = 2, /* These show whether the order matters. */
    LENGTHS_FOR_REGRESSION = 3,
    LENGTHS_IF_ORDER_MATTERS = 10,
    MOST_LENGTHS = 30, /* Unless -r asks for more. */
};

/* Does any value that is judged differ between the lengths, by enough to matter to its limit? */
bool order_matters_in(const struct check_task *task, const struct result *result);

/* Is any such value's mean too uncertain for a baseline, but not hopelessly so? */
bool order_needs_more_lengths(const struct check_task *task, const struct result *result);

enum order_effect {
    ORDER_HAS_NO_EFFECT, /* The runs at the usual length tell all. */
    ORDER_NEEDS_LENGTHS, /* They could hide a rise or feign one, and there are no others yet. */
    ORDER_IS_AVERAGED,
};

enum order_effect order_effect_on(const struct value *before, const struct value *after,
                                  double limit);

/* Returns the value with the other lengths for its samples, or as it is if it has none. */
struct value order_mean_of(const struct value *value);

/* For the last two effects: compares the means, or is inconclusive for lack of lengths. */
struct comparison order_compare(const struct value *before, const struct value *after,
                                double threshold);
