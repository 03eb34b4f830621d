/* Means, 95% confidence intervals, and when there have been enough runs. */
#pragma once

#include "base/arena.h"
#include "base/number.h"

typedef VEC(struct number) number_vec;

struct interval {
    bool is_known;
    double low, high;
};

struct spread {
    size_t count;
    struct number mean, min, max; /* the mean is an integer where it can be */
    double variance;              /* of the samples; 0 for just one */
    struct interval interval;     /* of the mean, by Student's t */
};

/* Of at least one sample. */
struct spread spread_of(const number_vec *samples);
double spread_deviation(struct spread spread);

/* The 97.5th percentile of Student's t. */
double student_t(size_t degrees);

/*
 * Fieller's interval for the mean of `other` over that of `base`, where the samples of each
 * position were taken together. It is unknown if the base could be 0.
 */
struct interval ratio_of_pairs(const number_vec *base, const number_vec *other);

/* The same for unrelated samples. A side with one sample is taken to vary as the other does. */
struct interval ratio_of_series(const number_vec *base, const number_vec *other);

/*
 * Looking after every round would stop at the first lucky run of small deviations. So the
 * intervals are looked at seldom, and must be tight twice running. Only their width matters, never
 * where they lie.
 */
struct stopping {
    size_t next_look;
    bool was_tight;
};

enum { MIN_ROUNDS = 3 };

bool stopping_looks(const struct stopping *stopping, size_t rounds);
/* `widest` is the largest half-width as a share of its ratio. Returns whether to stop. */
bool stopping_decide(struct stopping *stopping, size_t rounds, double widest, double threshold);
