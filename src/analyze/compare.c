#include "analyze/compare.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

compare_row_vec compare_rows(struct arena *arena, const struct compare_result *compared)
{
    const struct result *first = &compared->results.items[0];
    compare_row_vec rows = {0};
    const value_vec *values = &first->counts.values;
    struct map regions = {0};

    if (result_has_time(first, TIME_ELAPSED))
        VEC_ADD(arena, &rows, (struct compare_row){.event = "elapsed"});
    VEC_FOR (value, values)
        VEC_ADD(arena, &rows, (struct compare_row){.event = value_key(arena, values, value)});
    VEC_FOR (result, &compared->results)
        VEC_FOR (region, &result->counts.regions)
            map_entry(arena, &regions, region->name, strlen(region->name), 1);
    VEC_FOR (region, &regions.entries)
        VEC_FOR (value, values)
            VEC_ADD(arena, &rows,
                    (struct compare_row){(*region)->key, value_key(arena, values, value)});
    return rows;
}

static struct comparison compare_row(const struct compare_result *compared, size_t index,
                                     const struct compare_row *row)
{
    struct value base = result_value(&compared->results.items[0], row->region, row->event);
    struct value other = result_value(&compared->results.items[index], row->region, row->event);
    const struct limit *limit = limit_for(&compared->limits, row->region, base.name);

    if (base.reason.cause || other.reason.cause)
        limit = NULL;

    struct comparison c = comparison_of(&base, &other, compared->is_interleaved,
                                        limit ? limit->share : compared->threshold);
    c.command = compared->commands.items[index];
    c.event = row->event;
    c.index = index;
    c.region = row->region;
    if (limit)
        comparison_judge(&c);
    return c;
}

void compare_judge(struct arena *arena, struct compare_result *compared)
{
    compare_row_vec rows = compare_rows(arena, compared);

    compared->comparisons = (comparison_vec){0};
    for (size_t index = 1; index < compared->results.count; index++)
        VEC_FOR (row, &rows)
            VEC_ADD(arena, &compared->comparisons, compare_row(compared, index, row));
    compared->is_judged = false;
    VEC_FOR (c, &compared->comparisons)
        compared->is_judged |= c->is_judged;
    compared->verdict = comparisons_verdict(&compared->comparisons);
}

const struct comparison *compare_at(const struct compare_result *compared, size_t index, size_t row)
{
    if (!index)
        return NULL;

    size_t rows = compared->comparisons.count / (compared->results.count - 1);
    return row < rows ? &compared->comparisons.items[(index - 1) * rows + row] : NULL;
}

/* A margin of 0 is tight whatever the threshold, which may be 0 too. */
static double in_thresholds(double margin, double middle, double threshold)
{
    if (margin == 0)
        return 0;
    return middle == 0 || threshold == 0 ? INFINITY : margin / fabs(middle) / threshold;
}

static double widest_mean(const struct value *value, double threshold)
{
    if (value->reason.cause || !value->samples.count)
        return 0;

    struct spread spread = spread_of(&value->samples);
    double mean = number_to_double(spread.mean);
    return spread.interval.is_known ? in_thresholds(spread.interval.high - mean, mean, threshold)
                                    : INFINITY;
}

double compare_widest(const struct compare_result *compared)
{
    double widest = 0;

    /* One command has no ratios, so the intervals of its means stand in for them. */
    if (compared->results.count == 1) {
        struct value elapsed = result_time(compared->results.items, TIME_ELAPSED);

        widest = widest_mean(&elapsed, compared->threshold);
        VEC_FOR (value, &compared->results.items->counts.values) {
            double width = widest_mean(value, compared->threshold);

            widest = MAX(width, widest);
        }
    }
    VEC_FOR (c, &compared->comparisons) {
        if (!c->has_ratio || c->is_judged != compared->is_judged)
            continue;
        if (!c->interval.is_known)
            return INFINITY;

        double width =
            in_thresholds((c->interval.high - c->interval.low) / 2, c->ratio, c->threshold);
        widest = MAX(width, widest);
    }
    return widest;
}
