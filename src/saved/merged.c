#include "saved/merged.h"

#include <math.h>
#include <string.h>

#include "format/json.h"
#include "saved/value.h"

static const struct field merged_fields[] = {
    {FIELD("results", struct merged, results), .is_required = true},
    {FIELD("warnings", struct merged, warnings)},
    {FIELD("notes", struct merged, notes)},
    {0},
};

static const struct field origin_fields[] = {
    {FIELD("rank", struct origin, rank), .is_null_below_zero = true},
    {FIELD("host", struct origin, host)},
    {FIELD("file", struct origin, file), .is_never_null = true},
    {0},
};

static const struct field region_fields[] = {
    {FIELD("name", struct merged_region, name), .is_never_null = true},
    {FIELD("parent", struct merged_region, parent)},
    {FIELD("results", struct merged_region, results), .is_required = true},
    {FIELD("calls", struct merged_region, calls), .is_required = true},
    {0},
};

static void put_value(struct arena *arena, json_t *object, const struct merged_value *value)
{
    value_put(arena, object, &value->sum, true);
    put(object, "min", value->has_spread ? document_number(value->min) : json_null());
    put(object, "max", value->has_spread ? document_number(value->max) : json_null());
    put(object, "mean", value->has_spread ? document_number(value->mean) : json_null());
    if (!value->has_outlier) {
        put(object, "outlier", json_null());
        return;
    }

    json_t *outlier = put_object(object, "outlier");
    fields_put(arena, outlier, origin_fields, &value->outlier);
    put(outlier, "value", document_number(value->outlying));
}

static void put_values(struct arena *arena, json_t *object, const merged_value_vec *values)
{
    json_t *events = put_array(object, "events");

    VEC_FOR (value, values)
        put_value(arena, append_object(events), value);
}

json_t *merged_document(struct arena *arena, const struct merged *merged)
{
    json_t *document = document_new("report");

    fields_put(arena, document, merged_fields, merged);
    put_values(arena, document, &merged->values);
    put_value(arena, put_object(document, "elapsed"), &merged->elapsed);

    json_t *regions = merged->has_regions ? put_array(document, "regions") : NULL;
    VEC_FOR (region, &merged->regions) {
        json_t *object = append_object(regions);

        fields_put(arena, object, region_fields, region);
        put_values(arena, object, &region->values);
    }
    return document;
}

static void require(bool holds, const struct node *object, const char *key, const char *expected)
{
    struct node member = node_member(object, key);

    if (!holds)
        node_fail(&member, expected);
}

/* A saved real has 15 digits, and a sum of reals has rounding errors. */
static bool is_at_most(double a, double b, double scale)
{
    return a <= b + 1e-9 * scale;
}

static void check_figures(const struct node *node, const struct merged_value *value, size_t results)
{
    double count = (double)results;
    double min = number_to_double(value->min);
    double max = number_to_double(value->max);
    double total = number_to_double(value->mean) * count;
    double sum = number_to_double(value->sum.number);
    double outlying = number_to_double(value->outlying);
    double scale = (fabs(min) + fabs(max)) * count;

    require(min <= max, node, "min", "at most the maximum");
    require(is_at_most(max + (count - 1) * min, total, scale) &&
                is_at_most(total, min + (count - 1) * max, scale),
            node, "mean", "a mean that so many results with this minimum and maximum can have");
    require(value->sum.reason.cause || is_at_most(fabs(sum - total), 0, scale), node, "value",
            "the mean times the number of results");
    require(value->has_outlier || min == max, node, "outlier", "an outlier, as the results differ");
    require(!value->has_outlier || outlying == min || outlying == max, node, "outlier",
            "one whose value is the minimum or the maximum");
}

static struct merged_value load_value(struct node node, size_t results)
{
    struct node outlier = node_member(&node, "outlier");
    struct merged_value value = {.sum = value_load(&node), .has_outlier = !node_is_null(outlier)};

    value.has_spread = !node_is_null(node_required(&node, "mean"));
    if (!value.has_spread) {
        require(value.sum.reason.cause && !value.has_outlier &&
                    node_is_null(node_member(&node, "min")) &&
                    node_is_null(node_member(&node, "max")),
                &node, "mean", "a number, as the other figures are");
        return value;
    }
    value.min = node_number(node_member(&node, "min"));
    value.max = node_number(node_member(&node, "max"));
    value.mean = node_number(node_member(&node, "mean"));
    if (value.has_outlier) {
        fields_load(&outlier, origin_fields, &value.outlier);
        value.outlying = node_number(node_member(&outlier, "value"));
    }
    check_figures(&node, &value, results);
    return value;
}

static merged_value_vec load_values(const struct node *object, size_t results)
{
    struct node events = node_required(object, "events");
    merged_value_vec values = {0};

    for (size_t i = 0; i < node_length(&events); i++) {
        struct merged_value value = load_value(node_item(&events, i), results);

        VEC_ADD(object->reader->arena, &values, value);
    }
    return values;
}

static bool has_same_events(const merged_value_vec *a, const merged_value_vec *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (strcmp(a->items[i].sum.name, b->items[i].sum.name) != 0)
            return false;
    return a->count == b->count;
}

static struct merged_region load_region(struct node node, const struct merged *merged)
{
    struct merged_region region = {0};

    fields_load(&node, region_fields, &region);
    require(region.results && region.results <= merged->results, &node, "results",
            "from 1 to the number of all the results");
    region.values = load_values(&node, region.results);
    require(has_same_events(&region.values, &merged->values), &node, "events",
            "a list of all the events");
    return region;
}

struct merged merged_load(const struct node *document)
{
    struct node regions = node_member(document, "regions");
    struct merged merged = {.has_regions = !node_is_null(regions)};

    fields_load(document, merged_fields, &merged);
    require(merged.results, document, "results", "at least 1");
    merged.elapsed = load_value(node_required(document, "elapsed"), merged.results);
    merged.values = load_values(document, merged.results);
    for (size_t i = 0; i < node_length(&regions); i++) {
        struct merged_region region = load_region(node_item(&regions, i), &merged);

        VEC_ADD(document->reader->arena, &merged.regions, region);
    }
    return merged;
}
