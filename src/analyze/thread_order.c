#include "analyze/thread_order.h"

#include <math.h>
#include <sys/param.h>

#include "analyze/repeatable.h"

/* A spread of this share of the count, or of its limit or floor, changes no verdict. */
#define NEGLIGIBLE_SHARE 0.002
#define NEGLIGIBLE_IN_LIMIT 0.1
#define NEGLIGIBLE_IN_FLOOR 0.25

/* Another order comes this much closer than a negligible spread only by a rare chance. */
#define SAME_ORDER 0.25

/* A baseline's mean should be known to within this share of the limit. */
#define MARGIN_IN_LIMIT 0.4

static double negligible_amount(const struct value *value, double limit)
{
    double share = MAX(MIN(NEGLIGIBLE_SHARE, NEGLIGIBLE_IN_LIMIT * limit), REPEAT_TOLERANCE);

    return MAX(share * fabs(number_to_double(value->number)),
               NEGLIGIBLE_IN_FLOOR * value_floor(value));
}

/* Returns the distance between the extremes of the samples and `own`. */
static double range_with(const number_vec *samples, double own)
{
    if (!samples->count)
        return 0;

    struct spread spread = spread_of(samples);
    return MAX(number_to_double(spread.max), own) - MIN(number_to_double(spread.min), own);
}

/* A count that varies anyway, as with random bytes, does so between the lengths too. */
static bool order_matters(const struct value *value, double limit)
{
    double own = number_to_double(value->number);

    return range_with(&value->turn_samples, own) >
           range_with(&value->samples, own) + negligible_amount(value, limit);
}

/* Would more lengths, up to the most, let a check of an unchanged program pass? */
static bool needs_more_lengths(const struct value *value, double limit)
{
    struct spread spread = spread_of(&value->turn_samples);
    double mean = number_to_double(spread.mean), margin = spread.interval.high - mean;
    double allowed = MAX(limit * fabs(mean), value_floor(value));

    return spread.interval.is_known && margin > MARGIN_IN_LIMIT * allowed &&
           margin * margin * (double)spread.count < allowed * allowed * MOST_LENGTHS;
}

typedef bool value_test(const struct value *value, double limit);

static bool holds_in_row(const struct check_task *task, const char *region, const value_vec *values,
                         value_test *test)
{
    VEC_FOR (value, values) {
        const struct limit *limit =
            value->turn_samples.count ? check_limit_of(task, region, values, value) : NULL;

        if (limit && test(value, limit->share))
            return true;
    }
    return false;
}

static bool holds_for_any(const struct check_task *task, const struct result *result,
                          value_test *test)
{
    VEC_FOR (region, &result->counts.regions)
        if (holds_in_row(task, region->name, &region->values, test))
            return true;
    return holds_in_row(task, NULL, &result->counts.values, test);
}

bool order_matters_in(const struct check_task *task, const struct result *result)
{
    return holds_for_any(task, result, order_matters);
}

bool order_needs_more_lengths(const struct check_task *task, const struct result *result)
{
    return holds_for_any(task, result, needs_more_lengths);
}

struct value order_mean_of(const struct value *value)
{
    struct value mean = *value;

    if (value->turn_samples.count) {
        mean.samples = value->turn_samples;
        mean.number = spread_of(&mean.samples).mean;
    }
    return mean;
}

static double width_of(struct interval interval)
{
    return interval.is_known ? interval.high - interval.low : INFINITY;
}

/*
 * A change that leaves the order alone moves the count alike at each length, which pairs show
 * however wide the spread is. A few pairs can agree by chance, so they count only once all are
 * there.
 */
static struct interval interval_of(const number_vec *before, const number_vec *after)
{
    struct interval interval = ratio_of_like_series(before, after);

    if (before->count != after->count || after->count <= LENGTHS_FOR_REGRESSION)
        return interval;

    struct interval of_pairs = ratio_of_pairs(before, after);
    return width_of(of_pairs) < width_of(interval) ? of_pairs : interval;
}

static struct comparison compare_means(const struct value *before, const struct value *after,
                                       double threshold)
{
    struct value base = order_mean_of(before), other = order_mean_of(after);

    /* Repeats at the usual length, as stat saves them, are all of one order. */
    if (!before->turn_samples.count)
        base.samples = (number_vec){.items = &base.number, .count = 1};

    struct comparison c = comparison_of(&base, &other, false, threshold);
    c.turn_lengths = (unsigned)other.samples.count;
    if (c.interval.is_known) {
        c.interval = interval_of(&base.samples, &other.samples);
        c.verdict = c.interval.is_known
                        ? verdict_of(c.interval, threshold, number_to_double(base.number) < 0)
                        : VERDICT_INCONCLUSIVE;
    }
    return c;
}

enum order_effect order_effect_on(const struct value *before, const struct value *after,
                                  double limit)
{
    bool matters = order_matters(before, limit) || order_matters(after, limit);
    double change = fabs(number_to_double(after->number) - number_to_double(before->number));

    /* Where the lengths were run in place of repeats, they also serve the values that are steady.
     */
    if (after->turn_samples.count > 1 && (matters || after->samples.count < 2))
        return ORDER_IS_AVERAGED;
    if (matters && change > SAME_ORDER * negligible_amount(before, limit))
        return ORDER_NEEDS_LENGTHS;
    return ORDER_HAS_NO_EFFECT;
}

struct comparison order_compare(const struct value *before, const struct value *after,
                                double threshold)
{
    if (after->turn_samples.count > 1)
        return compare_means(before, after, threshold);

    struct comparison c = comparison_of(before, after, false, threshold);
    c.interval = (struct interval){0};
    c.verdict = VERDICT_INCONCLUSIVE;
    c.reason = reason_of("it depends on the order of the threads", NULL);
    return c;
}
