/* The numbers that one value had in each result, in little memory: there may be millions. */
#pragma once

#include "base/arena.h"
#include "base/number.h"

struct merge_samples {
    size_t count;
    struct number sum, min, max;
    bool is_sum_too_large;
    size_t min_origin, max_origin; /* The first result that had each. */

    /*
     * Only the median needs them all. It needs little precision in their distances from the first.
     */
    double first;
    struct sample_block *blocks;
};

void samples_add(struct arena *arena, struct merge_samples *samples, struct number number,
                 size_t origin);

/* Returns the mean of at least one sample, as an integer where it is one. */
struct number samples_mean(const struct merge_samples *samples);

/* Is the maximum at least as far from the median as the minimum? */
bool samples_outlier_is_max(struct arena *arena, const struct merge_samples *samples);
