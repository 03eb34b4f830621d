/* Merges the results of many ranks or hosts into one. */
#pragma once

#include "base/map.h"
#include "result/result.h"

/* Where a result came from. */
struct origin {
    const char *file, *host;
    long rank; /* It is -1 for none. */
};

struct merged_value {
    struct value sum;
    bool has_spread; /* A ratio has a spread, but no sum. */
    struct number min, max, mean;
    bool has_outlier; /* The outlier lies furthest from the median. There is none if all are equal.
                       */
    struct origin outlier;
    struct number outlying; /* The outlier's value: the minimum or the maximum. */

    struct merge_samples *samples; /* It is used only while results are added. */
};
typedef VEC(struct merged_value) merged_value_vec;

/* A region, over the results that have it. */
struct merged_region {
    const char *name;
    const char *parent; /* The innermost region that encloses it in all of them, or NULL. */
    size_t results;
    uint64_t calls;
    merged_value_vec values; /* They are in the order of the totals. */
};

struct merged {
    size_t results;
    merged_value_vec values;
    struct merged_value elapsed;
    bool has_regions;
    VEC(struct merged_region) regions;
    string_vec warnings, notes;

    struct merge_state *state; /* It is used only while results are added. */
};

/* `merged` starts zeroed. What is needed of the result is copied; `file` must outlive `merged`. */
void merge_add(struct arena *arena, struct merged *merged, const char *file,
               const struct result *result);
void merge_finish(struct arena *arena, struct merged *merged);
