/* The results of many ranks or hosts, as one. */
#pragma once

#include "base/map.h"
#include "result/result.h"

struct origin {
    const char *file, *host;
    long rank; /* -1 for none */
};

struct merged_value {
    struct value sum; /* its samples are those of the results, in order */
    bool has_spread;  /* a ratio has this, but no sum */
    struct number min, max, mean;
    bool has_outlier; /* the one furthest from the median, unless all are equal */
    struct origin outlier;
    struct number outlying;
};

struct merged {
    size_t results;
    VEC(struct merged_value) values;
    struct merged_value elapsed;
    string_vec warnings;

    /* While results are being added. */
    VEC(struct origin) origins;
    struct map positions, ranks;
    const char *cache_model;
    size_t failures, repeats;
    const char *first_failure, *first_repeat;
};

/* What is needed of the result is copied. */
void merge_add(struct arena *arena, struct merged *merged, const char *file,
               const struct result *result);
void merge_finish(struct arena *arena, struct merged *merged);
