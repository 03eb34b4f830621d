#include "report/trackers.h"

#include <string.h>

#include "base/map.h"
#include "format/escape.h"
#include "format/json.h"

/* Bencher refuses longer names. */
enum { MAX_BENCHMARK_BYTES = 1024, MAX_MEASURE_BYTES = 64 };

/* One value that was counted, and the name of the result or the region that it is of. */
struct point {
    const char *benchmark;
    struct value value;
    bool is_elapsed;
};
typedef VEC(struct point) point_vec;

static void add_points(struct arena *arena, point_vec *points, const char *benchmark,
                       const value_vec *values)
{
    VEC_FOR (value, values)
        if (!value->reason.cause)
            VEC_ADD(arena, points, (struct point){.benchmark = benchmark, .value = *value});
}

/* Two commands of a comparison can have the same name, and neither may replace the other. */
static const char *unique_name(struct arena *arena, struct map *uses, const char *name)
{
    size_t *count = map_value(map_entry(arena, uses, name, strlen(name), sizeof(*count)));

    return count && (*count)++ ? arena_printf(arena, "%s (%zu)", name, *count) : name;
}

static point_vec points_of(struct arena *arena, const named_result_vec *results)
{
    point_vec points = {0};
    struct map uses = {0};

    VEC_FOR (each, results) {
        const char *name = unique_name(arena, &uses, each->name);

        add_points(arena, &points, name, &each->result->counts.values);
        if (result_has_time(each->result, TIME_ELAPSED))
            VEC_ADD(arena, &points,
                    (struct point){name, result_time(each->result, TIME_ELAPSED), true});
        VEC_FOR (region, &each->result->counts.regions)
            add_points(arena, &points,
                       unique_name(arena, &uses, arena_join(arena, name, "/", region->name)),
                       &region->values);
    }
    return points;
}

/* A name that is too long keeps its start, and ends with a hash that tells it from others. */
static const char *bencher_name(struct arena *arena, const char *name, size_t max_bytes)
{
    size_t length = max_bytes - strlen("~0123456789abcdef");

    name = escape_to_utf8(arena, name);
    if (strlen(name) <= max_bytes)
        return name;
    while ((name[length] & 0xc0) == 0x80)
        length--;
    return arena_printf(arena, "%.*s~%016llx", (int)length, name,
                        (unsigned long long)map_hash(name, strlen(name)));
}

/* Returns an empty object or array. Neither format has hwcount's own header. */
static json_t *foreign_document(bool is_array)
{
    /* This call is what makes the JSON library's failures show. */
    json_decref(document_new(""));
    return is_array ? json_array() : json_object();
}

void bencher_print(struct report_buffer *out, const void *results)
{
    point_vec points = points_of(out->arena, results);
    json_t *document = foreign_document(false);

    VEC_FOR (point, &points) {
        const char *name = bencher_name(out->arena, point->benchmark, MAX_BENCHMARK_BYTES);
        const struct value *value = &point->value;
        json_t *benchmark = json_object_get(document, name);

        if (!benchmark)
            benchmark = put_object(document, name);

        /* Bencher's own measure of time is called latency, and is in nanoseconds. */
        json_t *measure =
            put_object(benchmark, point->is_elapsed
                                      ? "latency"
                                      : bencher_name(out->arena, value->name, MAX_MEASURE_BYTES));
        put(measure, "value", document_number(value->number));
        if (value->samples.count > 1) {
            struct interval interval = spread_of(&value->samples).interval;

            put(measure, "lower_value", json_real(interval.low));
            put(measure, "upper_value", json_real(interval.high));
        }
    }
    document_print(out, document, false);
}

void benchmark_action_print(struct report_buffer *out, const void *results)
{
    struct arena *arena = out->arena;
    point_vec points = points_of(arena, results);
    json_t *document = foreign_document(true);

    VEC_FOR (point, &points) {
        const struct value *value = &point->value;

        /* More is better for ipc, and a miss rate rises when an optimisation removes hits. */
        if (value->is_ratio)
            continue;

        json_t *entry = append_object(document);
        put_text(arena, entry, "name", arena_join(arena, point->benchmark, ": ", value->name));
        put_text(arena, entry, "unit", value->unit ? value->unit : value->name);
        put(entry, "value", document_number(value->number));
        if (value->samples.count > 1)
            put_text(arena, entry, "range",
                     arena_printf(arena, "± %.6g", spread_deviation(spread_of(&value->samples))));
        put_text(arena, entry, "extra",
                 arena_printf(arena, "status: %s, source: %s, scope: %s",
                              status_names[value->status],
                              value->source ? source_names[value->source] : "none",
                              value->scope ? scope_names[value->scope] : "none"));
    }
    document_print(out, document, false);
}
