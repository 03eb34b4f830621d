#include "saved/value.h"

#include <math.h>
#include <string.h>

#include "event/dimension.h"
#include "format/json.h"

static struct field_value number_of(struct arena *arena, const void *record)
{
    const struct value *value = record;

    (void)arena;
    if (value->status == STATUS_UNAVAILABLE)
        return (struct field_value){0};
    return (struct field_value){.kind = VALUE_NUMBER, .number = value->number};
}

static struct field_value text_of_reason(struct arena *arena, const void *record)
{
    return field_value_of_text(reason_full_text(arena, ((const struct value *)record)->reason));
}

static const struct field common_fields[] = {
    {FIELD("name", struct value, name), .is_never_null = true},
    {"value", .compute = number_of},
    {FIELD("unit", struct value, unit)},
    {FIELD("status", struct value, status), CHOICES(status_names), .is_required = true},
    {FIELD("source", struct value, source), CHOICES(source_names), .is_required = true},
    {FIELD("scope", struct value, scope), CHOICES(scope_names), .is_required = true},
    {FIELD("via", struct value, via)},
    {FIELD("match", struct value, match), CHOICES(match_names)},
    {"reason", .compute = text_of_reason},
    {FIELD("raw", struct value, raw), KNOWN_IF(struct value, has_raw)},
    {FIELD("enabled_ns", struct value, enabled), KNOWN_IF(struct value, has_times)},
    {FIELD("running_ns", struct value, running), KNOWN_IF(struct value, has_times)},
    {FIELD("label", struct value, label), .is_optional = true},
    {FIELD("parent", struct value, parent), .is_optional = true},
    {0},
};

static const struct field formula_fields[] = {
    {FIELD("formula", struct value, formula)},
    {FIELD("missing", struct value, reason.operand)},

    {0},
};

static const struct field dimension_fields[] = {
    {FIELD("is_ratio", struct value, is_ratio)},
    {0},
};

static const struct field total_fields[] = {
    {FIELD("notes", struct value, notes)},
    {FIELD("modifiers", struct value, modifiers), .is_optional = true},
    {FIELD("filter", struct value, filter), .is_optional = true},
    {FIELD("level", struct value, level), .is_null_at_zero = true, .is_optional = true},
    {FIELD("threshold", struct value, threshold), .is_optional = true},
    {FIELD("own_metric", struct value, is_own_metric), .is_optional = true},
    {FIELD("pass", struct value, pass), .is_null_at_zero = true, .is_optional = true},
    {0},
};

static const struct field function_fields[] = {
    {FIELD("name", struct function_count, name), .is_never_null = true},
    {FIELD("file", struct function_count, file)},
    {FIELD("value", struct function_count, count), .is_required = true},
    {0},
};

static const struct field breakdown_fields[] = {
    {FIELD("name", struct function_count, name), .is_never_null = true},
    {FIELD("value", struct function_count, count), .is_required = true},
    {0},
};

static const struct field system_call_fields[] = {
    {FIELD("name", struct system_call_count, name), .is_never_null = true},
    {FIELD("calls", struct system_call_count, calls), .is_required = true},
    {FIELD("cycles", struct system_call_count, cycles), .is_required = true},
    {0},
};

static json_t *number_or_null(enum status status, struct number number)
{
    return status == STATUS_UNAVAILABLE ? json_null() : document_number(number);
}

void spread_put(struct arena *arena, json_t *object, const number_vec *samples)
{
    struct spread spread = samples->count ? spread_of(samples) : (struct spread){0};

    put(object, "stddev", spread.count > 1 ? json_real(spread_deviation(spread)) : json_null());
    put(object, "ci95", document_interval(spread.interval));
    put(object, "min", spread.count ? document_number(spread.min) : json_null());
    put(object, "median", spread.count ? document_number(median_of(arena, samples)) : json_null());
    put(object, "max", spread.count ? document_number(spread.max) : json_null());

    json_t *array = put_array(object, "samples");
    VEC_FOR (sample, samples)
        document_append(array, document_number(*sample));
}

static void put_shares(struct arena *arena, json_t *event, const struct value *value)
{
    if (value->functions.count)
        FIELDS_PUT_ALL(arena, put_array(event, "functions"), function_fields, &value->functions);
    if (value->own_functions.count)
        FIELDS_PUT_ALL(arena, put_array(event, "own_functions"), function_fields,
                       &value->own_functions);
    if (value->breakdown.count)
        FIELDS_PUT_ALL(arena, put_array(event, "breakdown"), breakdown_fields, &value->breakdown);
    if (value->system_calls.count)
        FIELDS_PUT_ALL(arena, put_array(event, "system_calls"), system_call_fields,
                       &value->system_calls);
}

void value_put(struct arena *arena, json_t *event, const struct value *value, bool is_total)
{
    fields_put(arena, event, common_fields, value);
    if (is_total || value->formula)
        fields_put(arena, event, formula_fields, value);
    if (value->formula || value->is_ratio)
        fields_put(arena, event, dimension_fields, value);
    if (is_total)
        fields_put(arena, event, total_fields, value);

    json_t *turn_samples = value->turn_samples.count ? put_array(event, "turn_samples") : NULL;
    VEC_FOR (sample, &value->turn_samples)
        document_append(turn_samples, document_number(*sample));
    put_shares(arena, event, value);
    if (value->ratio_label) {
        json_t *ratio = put_object(event, "ratio");

        put(ratio, "value", json_real(value->ratio));
        put_text(arena, ratio, "label", value->ratio_label);
    }

    json_t *parts = value->parts.count ? put_array(event, "parts") : NULL;
    VEC_FOR (each, &value->parts) {
        json_t *part = append_object(parts);

        put_text(arena, part, "pmu", each->pmu);
        put(part, "value", number_or_null(each->status, each->number));
        put_text(arena, part, "status", status_names[each->status]);
        if (each->time_share > 0)
            put(part, "time_share", json_real(each->time_share));
    }
}

void value_csv(struct report_buffer *out, const char *columns, const struct value *value)
{
    fields_csv(out, common_fields, columns, value);
}

static enum status load_status(const struct node *node)
{
    return node_choice(node_required(node, "status"), status_names, ARRAY_SIZE(status_names));
}

/* Format 1 holds a reason as one text, which repeats the operand. */
static struct reason load_reason(const struct node *node, const char *operand)
{
    struct arena *arena = node->reader->arena;
    const char *text = node_name(node_member(node, "reason"));
    const char *lead = operand ? arena_printf(arena, "needs %s: ", operand) : "";

    if (strncmp(text, lead, strlen(lead)) != 0)
        return reason_parse(arena, text);

    struct reason reason = reason_parse(arena, text + strlen(lead));
    reason.operand = operand;
    return reason;
}

static void load_extras(const struct node *node, struct value *value)
{
    struct node ratio = node_member(node, "ratio");
    struct node parts = node_member(node, "parts");

    if (!node_is_null(ratio)) {
        value->ratio = number_to_double(node_number(node_member(&ratio, "value")));
        value->ratio_label = node_name(node_member(&ratio, "label"));
    }
    for (size_t i = 0; i < node_length(&parts); i++) {
        struct node item = node_item(&parts, i);
        struct part part = {node_name(node_member(&item, "pmu")), load_status(&item), {0}};

        if (part.status != STATUS_UNAVAILABLE)
            part.number = node_number(node_member(&item, "value"));
        if (!node_is_null(node_member(&item, "time_share")))
            part.time_share = number_to_double(node_number(node_member(&item, "time_share")));
        VEC_ADD(node->reader->arena, &value->parts, part);
    }
}

/* Edited by hand, two figures could disagree, and a gate would go by the one that is not seen. */
static void check_figure(struct node node, struct number expected, const char *what)
{
    if (node_is_null(node))
        return;

    double stated = number_to_double(node_number(node));
    if (fabs(stated - number_to_double(expected)) > 1e-9 * fabs(stated) + 1e-9)
        node_fail(&node, what);
}

number_vec spread_load(const struct node *object)
{
    number_vec samples = node_numbers(node_member(object, "samples"));

    if (!samples.count)
        return samples;

    struct spread spread = spread_of(&samples);
    check_figure(node_member(object, "value"), spread.mean, "the mean of its samples");
    check_figure(node_member(object, "min"), spread.min, "the least of its samples");
    check_figure(node_member(object, "max"), spread.max, "the greatest of its samples");
    check_figure(node_member(object, "median"), median_of(object->reader->arena, &samples),
                 "the median of its samples");
    /* The samples were rounded as they were written, which shows in a tiny deviation. */
    struct node deviation = node_member(object, "stddev");
    if (spread.count > 1 && !node_is_null(deviation) &&
        fabs(number_to_double(node_number(deviation)) - spread_deviation(spread)) >
            1e-9 * (spread_deviation(spread) + fabs(number_to_double(spread.mean))))
        node_fail(&deviation, "the standard deviation of its samples");
    return samples;
}

static void check_status(const struct node *node, const struct value *value)
{
    bool is_null = value->status == STATUS_UNAVAILABLE;
    struct node unused = node_member(node, is_null ? "value" : "reason");

    if (!node_is_null(unused))
        node_fail(&unused,
                  is_null ? "null, as the status is unavailable" : "null, as there is a value");
}

struct value value_load(const struct node *node)
{
    struct value value = {0};

    fields_load(node, common_fields, &value);
    fields_load(node, formula_fields, &value);
    fields_load(node, dimension_fields, &value);
    fields_load(node, total_fields, &value);
    FIELDS_LOAD_ALL(node_member(node, "functions"), function_fields, &value.functions);
    FIELDS_LOAD_ALL(node_member(node, "own_functions"), function_fields, &value.own_functions);
    FIELDS_LOAD_ALL(node_member(node, "breakdown"), breakdown_fields, &value.breakdown);
    FIELDS_LOAD_ALL(node_member(node, "system_calls"), system_call_fields, &value.system_calls);
    load_extras(node, &value);
    check_status(node, &value);
    /* Release 0.1.0 did not say. */
    if (value.formula && node_is_null(node_member(node, "is_ratio")))
        value.is_ratio = formula_text_is_ratio(node->reader->arena, value.formula);
    if (value.status == STATUS_UNAVAILABLE) {
        value.reason = load_reason(node, value.reason.operand);
        return value;
    }
    value.reason = NO_REASON;
    value.number = node_number(node_member(node, "value"));
    value.samples = spread_load(node);
    value.turn_samples = node_numbers(node_member(node, "turn_samples"));
    value_settle(&value);
    return value;
}
