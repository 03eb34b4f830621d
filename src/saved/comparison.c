#include "saved/comparison.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "format/fields.h"
#include "format/json.h"

/* JSON holds 15 digits, and a figure that is worked out again from them loses a few more. */
#define ROUNDING 1e-9

static struct field_value text_of_reason(struct arena *arena, const void *record)
{
    return field_value_of_text(reason_text(arena, ((const struct comparison *)record)->reason));
}

static const struct field ratio_fields[] = {
    {FIELD("command", struct comparison, command), .is_never_null = true},
    {FIELD("index", struct comparison, index), .is_required = true},
    {FIELD("event", struct comparison, event), .is_never_null = true},
    {FIELD("region", struct comparison, region)},
    {FIELD("ratio", struct comparison, ratio), KNOWN_IF(struct comparison, has_ratio),
     .is_required = true},
    {0},
};

static const struct field verdict_fields[] = {
    {FIELD("verdict", struct comparison, verdict), CHOICES(verdict_names)},
    {FIELD("threshold", struct comparison, threshold), .is_required = true},
    {"reason", .compute = text_of_reason},
    {0},
};

static const struct field judged_fields[] = {
    {FIELD("baseline", struct comparison, before), .is_required = true},
    {FIELD("value", struct comparison, after), .is_required = true},
    {FIELD("unit", struct comparison, unit)},
    {FIELD("check", struct comparison, check), CHOICES(check_verdict_names)},
    {FIELD("only_shown", struct comparison, is_only_shown), .is_optional = true},
    {FIELD("floor", struct comparison, floor), .is_null_at_zero = true, .is_optional = true},
    {FIELD("turn_lengths", struct comparison, turn_lengths), .is_null_at_zero = true,
     .is_optional = true},
    {0},
};

void comparisons_put(struct arena *arena, json_t *document, const comparison_vec *comparisons)
{
    json_t *array = put_array(document, "comparisons");

    VEC_FOR (c, comparisons) {
        json_t *object = append_object(array);

        fields_put(arena, object, ratio_fields, c);
        put(object, "ci95", document_interval(c->interval));
        fields_put(arena, object, verdict_fields, c);
        if (c->is_judged || c->is_only_shown)
            fields_put(arena, object, judged_fields, c);
    }
}

static void require(bool holds, const struct node *object, const char *key, const char *expected)
{
    struct node member = node_member(object, key);

    if (!holds)
        node_fail(&member, expected);
}

static bool is_near(double a, double b)
{
    return fabs(a - b) <= ROUNDING * MAX(fabs(a), fabs(b));
}

static bool verdict_fits(const struct comparison *c, double threshold)
{
    double before = number_to_double(c->before);
    double rise = number_to_double(c->after) - before;
    struct comparison again = *c;

    again.threshold = threshold;
    comparison_judge(&again);
    if (c->is_only_shown && c->check != CHECK_PASS)
        return false;
    if (c->is_judged && again.check != c->check)
        return false;
    if (c->interval.is_known)
        return c->verdict == verdict_of(c->interval, threshold, before < 0);
    if (c->verdict == VERDICT_SAME)
        return fabs(rise) <= MAX(threshold * fabs(before), c->floor);
    if (c->verdict == VERDICT_INCONCLUSIVE)
        return true;
    return before == 0 && (c->verdict == VERDICT_HIGHER ? rise > 0 : rise < 0);
}

static bool ratio_fits(const struct comparison *c)
{
    double expected = c->ratio * number_to_double(c->before);
    double after = number_to_double(c->after);

    /* The ratio is of exact means, where a result's elapsed time is a whole number. */
    if (strcmp(c->event, "elapsed") == 0 && fabs(expected - after) <= 1 + fabs(c->ratio))
        return true;
    return number_to_double(c->before) != 0 && is_near(expected, after);
}

static void check_figures(const struct node *object, const struct comparison *c)
{
    double slack = 1e3 * ROUNDING * fabs(c->ratio);

    require(c->threshold >= 0, object, "threshold", "a number, not below 0");
    require(c->has_ratio ? ratio_fits(c) : number_to_double(c->before) == 0, object, "ratio",
            "the ratio of the two values");
    require(!c->interval.is_known || (c->has_ratio && c->interval.low <= c->ratio + slack &&
                                      c->interval.high >= c->ratio - slack),
            object, "ci95", "an interval around the ratio");
    require(verdict_fits(c, c->threshold + ROUNDING) || verdict_fits(c, c->threshold) ||
                verdict_fits(c, c->threshold - ROUNDING),
            object, "verdict", "what the interval and the threshold give, and so must .check");
}

/* Takes one side's number from its result. Returns false if the result has none. */
static bool take_number(const struct node *object, const char *key, const struct result *result,
                        const struct comparison *c, struct number *number)
{
    struct value value = result_value(result, c->region, c->event);

    if (value.reason.cause)
        return false;
    if (c->turn_lengths && value.turn_samples.count)
        value.number = spread_of(&value.turn_samples).mean;
    if (c->is_judged || c->is_only_shown)
        require(is_near(number_to_double(*number), number_to_double(value.number)), object, key,
                "the value that the result has");
    else
        *number = value.number;
    return true;
}

struct comparison comparison_load(const struct node *object, const struct result *base,
                                  const struct result *other)
{
    struct comparison c = {.is_judged = !base || !node_is_null(node_member(object, "check"))};

    fields_load(object, ratio_fields, &c);
    c.interval = node_interval(node_required(object, "ci95"));
    fields_load(object, verdict_fields, &c);
    c.reason = reason_parse(object->reader->arena, node_text(node_member(object, "reason")));
    if (c.is_judged)
        fields_load(object, judged_fields, &c);
    c.is_judged &= !c.is_only_shown;
    if (object->reader->has_failed)
        return c;
    if (take_number(object, "value", other, &c, &c.after) &&
        (!base || take_number(object, "baseline", base, &c, &c.before)))
        check_figures(object, &c);
    else
        require(!c.is_judged && !c.has_ratio && !c.interval.is_known &&
                    c.verdict == VERDICT_INCONCLUSIVE,
                object, "event", "one that was counted");
    return c;
}
