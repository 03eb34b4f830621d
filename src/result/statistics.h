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
    struct number mean, min, max; /* The mean is an integer where it can be. */
    double variance;              /* The variance of the samples, which is 0 for just one. */
    struct interval interval;     /* The interval of the mean, by Student's t. */
};

/*
 * Describes one or more samples. Here and in the ratios below, an interval stops at 0 if no sample
 * is negative. That costs it no confidence, because the true mean cannot lie below 0.
 */
struct spread spread_of(const number_vec *samples);
double spread_deviation(struct spread spread);

/* Returns the median of one or more samples. It sorts a copy in `arena`. */
struct number median_of(struct arena *arena, const number_vec *samples);

/* Returns the 97.5th percentile of Student's t. */
double student_t(size_t degrees);

/*
 * Returns Fieller's interval for the mean of `other` over that of `base`, where the samples of each
 * position were taken together. It is unknown if the base could be 0.
 */
struct interval ratio_of_pairs(const number_vec *base, const number_vec *other);

/*
 * The same for unrelated samples. A side that shows no spread is taken to vary as the other does,
 * since it may have just one sample, or a few that are equal by chance.
 */
struct interval ratio_of_series(const number_vec *base, const number_vec *other);

/*
 * The same where both sides vary for one cause, so that their variance is pooled. A few samples
 * that lie close by chance then give no narrow interval.
 */
struct interval ratio_of_like_series(const number_vec *base, const number_vec *other);

/*
 * Decides when a comparison has had enough rounds. Looking after every round would stop at the
 * first lucky run of small deviations. So the intervals are looked at seldom, and must be tight
 * twice running. Only their width matters, never where they lie.
 */
struct stopping {
    size_t next_look;
    bool was_tight;
};

enum { MIN_ROUNDS = 3 };

/* Is it time to look at the intervals? */
bool stopping_looks(const struct stopping *stopping, size_t rounds);
/* Returns whether to stop. `widest` is the largest half-width as a share of its ratio. */
bool stopping_decide(struct stopping *stopping, size_t rounds, double widest, double threshold);
