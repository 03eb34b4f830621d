#include "analyze/check_value.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyze/conditions.h"
#include "analyze/repeatable.h"
#include "analyze/thread_order.h"
#include "base/text.h"
#include "core_table.h"

/*
 * One simulated run on each side gives no interval. It is enough for a pass, so that a program that
 * repeats costs one run, but never for a rise or a fall.
 */
static void accept_single_run(struct comparison *c, const struct value *before,
                              const struct value *after)
{
    struct interval point = {true, c->ratio, c->ratio};
    bool are_equal = number_to_double(before->number) == number_to_double(after->number);

    if (!source_is_simulator(after->source) || after->samples.count > 1 || c->interval.is_known)
        return;
    if (are_equal || (c->has_ratio && verdict_of(point, c->threshold, false) == VERDICT_SAME))
        c->verdict = VERDICT_SAME;
    if (are_equal && c->has_ratio) {
        c->interval = point;
        c->reason = NO_REASON;
    }
}

static struct comparison compare_above_floor(const struct value *before, const struct value *after,
                                             double threshold, double least)
{
    enum order_effect effect = order_effect_on(before, after, threshold);
    struct value old = effect == ORDER_IS_AVERAGED ? order_mean_of(before) : *before;
    double base = fabs(number_to_double(old.number)), floor = MAX(value_floor(after), least);
    bool has_floor = floor > threshold * base;
    struct comparison c;

    if (has_floor && base > 0)
        threshold = floor / base;
    if (effect == ORDER_HAS_NO_EFFECT) {
        c = comparison_of(before, after, false, threshold);
        accept_single_run(&c, before, after);
    } else {
        c = order_compare(before, after, threshold);
    }
    c.floor = has_floor ? (unsigned)MIN(floor, UINT_MAX) : 0;
    if (has_floor && !c.interval.is_known && effect != ORDER_NEEDS_LENGTHS &&
        fabs(number_to_double(c.after) - number_to_double(c.before)) <= floor)
        c.verdict = VERDICT_SAME;
    return c;
}

/* Returns what the variables that are new since the baseline cost, as a share of `before`. */
static double cost_of_new_variables(const struct check_task *task, const char *region,
                                    const char *key, const struct value *before,
                                    const struct value *after)
{
    if (!task->with_more_variables || number_to_double(before->number) <= 0)
        return 0;

    struct value more = result_value(task->with_more_variables, region, key);
    if (comparison_of(after, &more, false, 0).verdict != VERDICT_HIGHER)
        return 0;
    return (number_to_double(more.number) - number_to_double(after->number)) /
           number_to_double(before->number);
}

bool check_is_other_threads(const struct check_task *task, const char *region)
{
    return task->baseline->run.inside.count && texts_equal(region, OTHER_THREADS);
}

struct value check_value_in(const struct check_task *task, const struct result *result,
                            const char *region, const char *key)
{
    if (!check_is_other_threads(task, region) || result_region(result, region))
        return result_value(result, region, key);

    struct value total = result_value(result, NULL, key);
    return (struct value){.name = total.name,
                          .unit = total.unit,
                          .status = total.status,
                          .source = total.source,
                          .scope = total.scope,
                          .reason = total.reason};
}

/* Other threads may do next to nothing, and their share then says little. */
static double floor_of_row(const struct check_task *task, const char *region, const char *key,
                           double limit)
{
    if (!check_is_other_threads(task, region))
        return 0;
    return limit * number_to_double(result_value(task->baseline, NULL, key).number);
}

static double peak_memory_in(const struct result *result, const char *region)
{
    return number_to_double(result_value(result, region, "sim-peak-memory").number);
}

/*
 * Any edit can move the heap and the stack, and with them a page's first write into a function or
 * out of it. In a short one that would outweigh the limit, so those faults are allowed beyond it.
 */
static double floor_for_moved_pages(const struct check_task *task, const struct result *result,
                                    const char *region, const struct value *before, double limit)
{
    enum { MOST_MOVED_PAGES = 2, PAGE_BYTES = 4096 };

    if (value_builtin(before) != db_find("sim-cycles") || before->scope == SCOPE_USER)
        return 0;

    double moved = fabs(peak_memory_in(result, region) - peak_memory_in(task->baseline, region));
    double cycles = MIN(moved / PAGE_BYTES, MOST_MOVED_PAGES) * TICKS_PAGE_WRITE / TICKS_PER_CYCLE;
    double allowed = limit * number_to_double(before->number);

    return 2 * cycles > allowed ? cycles + allowed : 0;
}

/*
 * The moment at which a collector runs moves the peak of memory by several times the usual limit,
 * and an unchanged program would often be inconclusive after all orders. Only the baseline's spread
 * counts, so that a change cannot raise its own limit.
 */
static double floor_for_order(const struct check_task *task, const struct value *before)
{
    enum { DEVIATIONS = 2 };

    if (!value_floor(before) || !before->turn_samples.count ||
        limits_find(&task->limits, before->name))
        return 0;
    return DEVIATIONS * spread_deviation(spread_of(&before->turn_samples));
}

struct comparison check_judge_value(const struct check_task *task, const struct result *result,
                                    const char *region, const char *key, double limit)
{
    struct value before = check_value_in(task, task->baseline, region, key);
    struct value after = check_value_in(task, result, region, key);
    double tolerance = engine_tolerance(task->baseline, &before, result);
    double allowance = cost_of_new_variables(task, region, key, &before, &after);
    double floor = MAX(floor_of_row(task, region, key, limit),
                       floor_for_moved_pages(task, result, region, &before, limit));
    struct comparison c = compare_above_floor(&before, &after, MAX(tolerance, limit) + allowance,
                                              MAX(floor, floor_for_order(task, &before)));

    c.region = region;
    c.event = key;
    comparison_judge(&c);
    return c;
}

struct comparison check_show_value(const struct value *before, const struct value *after,
                                   double limit)
{
    struct comparison c = compare_above_floor(before, after, limit, 0);

    c.is_only_shown = true;
    return c;
}

static bool values_have_moved(const value_vec *before, const value_vec *after)
{
    if (before->count != after->count)
        return true;
    for (size_t i = 0; i < after->count; i++) {
        const struct value *old = &before->items[i];
        const struct value *newer = &after->items[i];
        struct comparison c = comparison_of(old, newer, false, REPEAT_TOLERANCE);

        accept_single_run(&c, old, newer);
        if (strcmp(old->name, newer->name) != 0 || old->source != newer->source ||
            old->scope != newer->scope || !texts_equal(old->formula, newer->formula))
            return true;
        /* More lengths, as -r gives, narrow the interval of later checks. */
        if (newer->turn_samples.count > old->turn_samples.count &&
            newer->samples.count >= newer->turn_samples.count)
            return true;
        /* Without an interval, nothing shows that a different figure is only noise. */
        if (c.verdict == VERDICT_HIGHER || c.verdict == VERDICT_LOWER ||
            (c.verdict == VERDICT_INCONCLUSIVE && c.has_ratio && !c.interval.is_known))
            return true;
    }
    return false;
}

bool check_has_moved(const struct result *baseline, const struct result *result)
{
    if (baseline->counts.regions.count != result->counts.regions.count)
        return true;
    VEC_FOR (region, &result->counts.regions) {
        const struct row *before = result_region(baseline, region->name);

        if (!before || values_have_moved(&before->values, &region->values))
            return true;
    }
    return values_have_moved(&baseline->counts.values, &result->counts.values);
}
