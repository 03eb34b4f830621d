#include "analyze/compare.h"

#include <math.h>

const char *const verdict_names[VERDICTS] = {"inconclusive", "lower", "same", "higher"};

static number_vec samples_of(const struct value *value)
{
    return value->samples.count ? value->samples
                                : (number_vec){(struct number *)&value->number, 1, 1};
}

static enum verdict verdict_of(struct interval interval, double threshold, bool is_negative)
{
    /* A rise of just the threshold is within it, however the division rounds. */
    threshold += 1e-12;
    if (interval.low > 1 + threshold)
        return is_negative ? VERDICT_LOWER : VERDICT_HIGHER;
    if (interval.high < 1 - threshold)
        return is_negative ? VERDICT_HIGHER : VERDICT_LOWER;
    return interval.low >= 1 - threshold && interval.high <= 1 + threshold ? VERDICT_SAME
                                                                           : VERDICT_INCONCLUSIVE;
}

/* There is no ratio to 0, but what is surely not 0 differs from it by any threshold. */
static enum verdict verdict_against_zero(struct spread base, struct spread other,
                                         bool is_repeatable)
{
    double mean = number_to_double(other.mean);
    struct interval interval =
        other.interval.is_known ? other.interval : (struct interval){is_repeatable, mean, mean};

    if (base.variance > 0 || !interval.is_known)
        return VERDICT_INCONCLUSIVE;
    if (interval.low > 0 || interval.high < 0)
        return mean > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
    return other.variance > 0 ? VERDICT_INCONCLUSIVE : VERDICT_SAME;
}

struct comparison comparison_of(const struct value *base, const struct value *other,
                                bool are_paired, double threshold)
{
    struct comparison c = {.event = other->name, .threshold = threshold};
    bool is_repeatable = source_is_simulator(other->source);
    number_vec a = samples_of(base);
    number_vec b = samples_of(other);

    if (base->reason.cause || other->reason.cause) {
        c.reason = base->reason.cause ? base->reason : other->reason;
        return c;
    }

    double below = number_to_double(spread_of(&a).mean);
    if (below == 0) {
        c.verdict = verdict_against_zero(spread_of(&a), spread_of(&b), is_repeatable);
        c.reason = reason_of("there is no ratio to 0", NULL);
        return c;
    }
    c.has_ratio = true;
    c.ratio = number_to_double(spread_of(&b).mean) / below;
    c.interval = (are_paired ? ratio_of_pairs : ratio_of_series)(&a, &b);
    if (a.count + b.count == 2 && is_repeatable)
        c.interval = (struct interval){true, c.ratio, c.ratio};
    if (c.interval.is_known)
        c.verdict = verdict_of(c.interval, threshold, below < 0);
    else
        c.reason = a.count + b.count == 2
                       ? reason_of("one run gives no interval", "use -r")
                       : reason_of("the base varies too much to be told from 0", "use more runs");
    return c;
}

value_vec compare_values(struct arena *arena, const struct result *result)
{
    value_vec values = {0};

    if (result_has_time(result, TIME_ELAPSED))
        VEC_ADD(arena, &values, result_time(result, TIME_ELAPSED));
    VEC_FOR (value, &result->counts.values)
        VEC_ADD(arena, &values, *value);
    return values;
}

void compare_judge(struct arena *arena, struct compare_result *compared)
{
    value_vec bases = compare_values(arena, &compared->results.items[0]);

    compared->comparisons = (comparison_vec){0};
    for (size_t index = 1; index < compared->results.count; index++) {
        value_vec values = compare_values(arena, &compared->results.items[index]);

        for (size_t i = 0; i < values.count && i < bases.count; i++) {
            struct comparison c =
                comparison_of(&bases.items[i], &values.items[i], true, compared->threshold);

            c.command = compared->commands.items[index];
            c.index = index;
            VEC_ADD(arena, &compared->comparisons, c);
        }
    }
}

double compare_widest(const struct compare_result *compared)
{
    double widest = 0;

    VEC_FOR (c, &compared->comparisons) {
        double margin = (c->interval.high - c->interval.low) / 2;

        if (c->has_ratio && !c->interval.is_known)
            return INFINITY;
        if (margin > widest * fabs(c->ratio))
            widest = margin / fabs(c->ratio);
    }
    return widest;
}
