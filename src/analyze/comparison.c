#include "analyze/comparison.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "event/db.h"

const char *const verdict_names[VERDICTS] = {"inconclusive", "lower", "same", "higher"};
const char *const check_verdict_names[CHECK_VERDICTS] = {"pass", "regression", "inconclusive"};

static number_vec samples_of(const struct value *value)
{
    if (value->samples.count)
        return value->samples;
    return (number_vec){.items = (struct number *)&value->number, .count = 1};
}

const struct db_event *value_builtin(const struct value *value)
{
    char name[64];

    snprintf(name, sizeof(name), "%.*s", (int)strcspn(value->name, ":"), value->name);
    return db_find(name);
}

unsigned value_floor(const struct value *value)
{
    const struct db_event *event = value_builtin(value);

    return event ? event->floor : 0;
}

enum verdict verdict_of(struct interval interval, double threshold, bool is_base_negative)
{
    /* A rise of just the threshold is within it, however the division rounds. */
    threshold += 1e-12;
    if (interval.low > 1 + threshold)
        return is_base_negative ? VERDICT_LOWER : VERDICT_HIGHER;
    if (interval.high < 1 - threshold)
        return is_base_negative ? VERDICT_HIGHER : VERDICT_LOWER;
    if (interval.low >= 1 - threshold && interval.high <= 1 + threshold)
        return VERDICT_SAME;
    return VERDICT_INCONCLUSIVE;
}

/* There is no ratio to 0, but what is surely not 0 differs from it by any threshold. */
static enum verdict verdict_against_zero(struct spread base, struct spread other)
{
    if (base.variance > 0 || !other.interval.is_known)
        return VERDICT_INCONCLUSIVE;
    if (other.interval.low > 0)
        return VERDICT_HIGHER;
    if (other.interval.high < 0)
        return VERDICT_LOWER;
    return other.variance > 0 ? VERDICT_INCONCLUSIVE : VERDICT_SAME;
}

struct comparison comparison_of(const struct value *base, const struct value *other,
                                bool are_paired, double threshold)
{
    struct comparison c = {.event = other->name,
                           .unit = other->unit,
                           .before = base->number,
                           .after = other->number,
                           .threshold = threshold};
    number_vec a = samples_of(base);
    number_vec b = samples_of(other);

    if (base->reason.cause || other->reason.cause) {
        c.reason = base->reason.cause ? base->reason : other->reason;
        return c;
    }

    double base_mean = number_to_double(spread_of(&a).mean);
    if (base_mean == 0) {
        c.verdict = verdict_against_zero(spread_of(&a), spread_of(&b));
        c.reason = reason_of("there is no ratio to 0", NULL);
        return c;
    }
    c.has_ratio = true;
    c.ratio = number_to_double(spread_of(&b).mean) / base_mean;
    c.interval =
        are_paired && a.count == b.count ? ratio_of_pairs(&a, &b) : ratio_of_series(&a, &b);
    if (c.interval.is_known)
        c.verdict = verdict_of(c.interval, threshold, base_mean < 0);
    else if (a.count + b.count == 2)
        c.reason = reason_of("one run gives no interval", "use -r");
    else
        c.reason = reason_of("the base varies too much to be told from 0", "use more runs");
    return c;
}

void comparison_judge(struct comparison *c)
{
    bool is_below_limit = c->interval.is_known && c->interval.high <= 1 + c->threshold &&
                          number_to_double(c->before) > 0;

    c->is_judged = true;
    if (c->verdict == VERDICT_HIGHER)
        c->check = CHECK_REGRESSION;
    else if (c->verdict != VERDICT_INCONCLUSIVE || is_below_limit)
        c->check = CHECK_PASS;
    else
        c->check = CHECK_INCONCLUSIVE;
}

enum check_verdict comparisons_verdict(const comparison_vec *comparisons)
{
    enum check_verdict worst = CHECK_PASS;

    VEC_FOR (c, comparisons)
        if (c->is_judged && c->check != CHECK_PASS && worst != CHECK_REGRESSION)
            worst = c->check;
    return worst;
}

bool comparisons_have_improved(const comparison_vec *comparisons)
{
    VEC_FOR (c, comparisons)
        if (c->is_judged && c->verdict == VERDICT_LOWER)
            return true;
    return false;
}

#define BEFORE_MODIFIERS ":"
#define BEFORE_FILTER " if "

const char *value_key(struct arena *arena, const value_vec *values, const struct value *value)
{
    const char *key = value->name;
    size_t namesakes = 0;

    VEC_FOR (other, values)
        namesakes += strcmp(other->name, value->name) == 0;
    if (namesakes > 1 && value->modifiers)
        key = arena_join(arena, key, BEFORE_MODIFIERS, value->modifiers);
    if (namesakes > 1 && value->filter)
        key = arena_join(arena, key, BEFORE_FILTER, value->filter);
    return key;
}

static bool has_full_key(const struct value *value, const char *key)
{
    const char *pieces[] = {value->name, value->modifiers ? BEFORE_MODIFIERS : NULL,
                            value->modifiers, value->filter ? BEFORE_FILTER : NULL, value->filter};

    for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
        if (pieces[i] && strncmp(key, pieces[i], strlen(pieces[i])) != 0)
            return false;
        key += pieces[i] ? strlen(pieces[i]) : 0;
    }
    return !*key;
}

const struct value *values_find(const value_vec *values, const char *key)
{
    VEC_FOR (value, values)
        if (has_full_key(value, key))
            return value;
    /* Some modifiers differ by their letter case alone, so the exact spelling goes first. */
    VEC_FOR (value, values)
        if (strcmp(value->name, key) == 0)
            return value;
    VEC_FOR (value, values)
        if (name_equal(value->name, key))
            return value;
    return NULL;
}

const struct row *result_region(const struct result *result, const char *name)
{
    const struct counts *counts = &result->counts;
    const size_t *position = map_find(&counts->region_positions, name, strlen(name));

    return position ? &counts->regions.items[*position] : NULL;
}

struct value result_value(const struct result *result, const char *region, const char *event)
{
    const struct row *row = region ? result_region(result, region) : NULL;
    struct value missing = {.name = event, .status = STATUS_UNAVAILABLE};

    if (region && !row) {
        missing.reason = reason_of("a command did not enter this region", NULL);
        return missing;
    }

    const struct value *value = values_find(row ? &row->values : &result->counts.values, event);
    if (value)
        return *value;
    if (!region && name_equal(event, "elapsed"))
        return result_time(result, TIME_ELAPSED);
    missing.reason = reason_of("it was not asked for", NULL);
    return missing;
}
