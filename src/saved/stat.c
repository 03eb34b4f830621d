#include "saved/stat.h"

#include <math.h>

#include "format/json.h"
#include "saved/run_info.h"
#include "saved/value.h"

static const struct field result_fields[] = {
    {FIELD("delay_ns", struct result, delay_ns)},
    {FIELD("no_inherit", struct result, no_inherit)},
    {FIELD("passes", struct result, passes), .is_null_at_zero = true},
    {FIELD("runs", struct result, runs), .is_null_at_zero = true},
    {0},
};

static const struct field guide_fields[] = {
    {FIELD("name", struct guide, name), .is_never_null = true},
    {FIELD("guide", struct guide, text), .is_never_null = true},
    {0},
};

static const struct field tick_fields[] = {
    {FIELD("time_ns", struct tick, time_ns), .is_required = true},
    {FIELD("elapsed_ns", struct tick, length_ns)},
    {0},
};

enum detail { DETAIL_ROW, DETAIL_TOTAL, DETAIL_REPEATED };

static void put_values(struct arena *arena, json_t *object, const value_vec *values,
                       enum detail detail)
{
    json_t *events = put_array(object, "events");

    VEC_FOR (value, values) {
        json_t *event = append_object(events);

        value_put(arena, event, value, detail >= DETAIL_TOTAL);
        if (detail == DETAIL_REPEATED)
            spread_put(arena, event, &value->samples);
    }
}

static void put_row(struct arena *arena, json_t *object, const struct row *row, bool is_thread,
                    bool has_calls)
{
    put_count(object, is_thread ? "tid" : "cpu", row->id >= 0, (uint64_t)row->id);
    if (is_thread)
        put_text(arena, object, "name", row->name);
    if (has_calls)
        put_count(object, "calls", true, row->calls);
    put_values(arena, object, &row->values, DETAIL_ROW);
}

static void put_counts(struct arena *arena, json_t *document, const struct counts *counts,
                       enum detail detail)
{
    put_values(arena, document, &counts->values, detail);

    const char *key = counts->has_threads ? "threads" : "cpus";
    json_t *rows = counts->has_threads || counts->has_cpus ? put_array(document, key) : NULL;
    VEC_FOR (row, &counts->rows)
        put_row(arena, append_object(rows), row, counts->has_threads, false);

    json_t *regions = counts->has_regions
                          ? put_array(document, counts->are_benchmarks ? "benchmarks" : "regions")
                          : NULL;
    VEC_FOR (each, &counts->regions) {
        json_t *region = append_object(regions);

        put_text(arena, region, "name", each->name);
        if (!counts->are_benchmarks)
            put_text(arena, region, "parent", each->parent);
        put_count(region, counts->are_benchmarks ? "iterations" : "calls", true, each->calls);
        put_values(arena, region, &each->values, detail == DETAIL_REPEATED ? detail : DETAIL_ROW);

        json_t *threads = counts->has_threads ? put_array(region, "threads") : NULL;
        for (size_t i = 0; i < each->thread_count; i++)
            put_row(arena, append_object(threads), &each->threads[i], true, true);
    }
}

json_t *stat_document(struct arena *arena, const struct result *result)
{
    json_t *document = document_new("stat");

    run_info_put(arena, document, &result->run);
    fields_put(arena, document, result_fields, result);
    put_counts(arena, document, &result->counts, result->runs ? DETAIL_REPEATED : DETAIL_TOTAL);

    json_t *times = result->runs ? put_object(document, "times") : NULL;
    for (enum time time = 0; time < TIMES && times; time++)
        spread_put(arena, put_object(times, time_keys[time]), &result->time_samples[time]);
    FIELDS_PUT_ALL(arena, put_array(document, "sets"), guide_fields, &result->guides);
    return document;
}

json_t *stat_tick_document(struct arena *arena, const struct tick *tick)
{
    json_t *document = document_new("interval");

    fields_put(arena, document, tick_fields, tick);
    put_counts(arena, document, &tick->counts, DETAIL_ROW);
    return document;
}

static value_vec load_values(const struct node *holder, const value_vec *totals)
{
    struct node events = node_required(holder, "events");
    value_vec values = {0};

    if (!node_length(&events) || (totals && node_length(&events) != totals->count))
        node_fail(&events, totals ? "a list of all the events" : "a list of at least one event");
    for (size_t i = 0; i < node_length(&events); i++) {
        struct node item = node_item(&events, i);
        struct value value = value_load(&item);

        VEC_ADD(holder->reader->arena, &values, value);
    }
    return values;
}

static row_vec load_rows(struct node list, const char *id, const value_vec *totals)
{
    row_vec rows = {0};

    for (size_t i = 0; i < node_length(&list); i++) {
        struct node item = node_item(&list, i);
        struct row row = {.id = id ? (long)node_count(node_member(&item, id), -1) : -1};

        row.name =
            id ? node_text(node_member(&item, "name")) : node_name(node_member(&item, "name"));
        row.calls = (uint64_t)node_count(node_member(&item, "calls"),
                                         node_count(node_member(&item, "iterations"), 0));
        row.values = load_values(&item, totals);
        if (!id) {
            row_vec threads = load_rows(node_member(&item, "threads"), "tid", totals);

            row.parent = node_text(node_member(&item, "parent"));
            row.threads = threads.items;
            row.thread_count = threads.count;
        }
        VEC_ADD(list.reader->arena, &rows, row);
    }
    return rows;
}

static struct counts load_counts(const struct node *document)
{
    struct node threads = node_member(document, "threads");
    struct node cpus = node_member(document, "cpus");
    bool are_benchmarks = !node_is_null(node_member(document, "benchmarks"));
    struct node regions = node_member(document, are_benchmarks ? "benchmarks" : "regions");
    struct counts counts = {.values = load_values(document, NULL),
                            .has_threads = !node_is_null(threads),
                            .has_regions = !node_is_null(regions),
                            .are_benchmarks = are_benchmarks};

    counts.has_cpus = !counts.has_threads && !node_is_null(cpus);
    counts.rows = counts.has_threads ? load_rows(threads, "tid", &counts.values)
                                     : load_rows(cpus, "cpu", &counts.values);
    counts.regions = load_rows(regions, NULL, &counts.values);
    counts_index_regions(document->reader->arena, &counts);
    return counts;
}

static void check_time(const struct node *document, const struct result *result, enum time time)
{
    const number_vec *samples = &result->time_samples[time];
    struct node mean = node_member(document, time_keys[time]);
    struct node runs = node_member(document, "runs");

    if (!samples->count)
        return;
    if (samples->count != result->runs)
        node_fail(&runs, "the number of samples");
    if (fabs(number_to_double(spread_of(samples).mean) - (double)result->run.times[time]) > 1)
        node_fail(&mean, "the mean of its samples in .times");
}

/* Only plain counts must add up: a row that is null or an estimate leaves the total open. */
static bool rows_exceed_total(const struct counts *counts, size_t event)
{
    const struct value *total = &counts->values.items[event];
    double sum = 0;

    if (total->status != STATUS_COUNTED || !total->has_raw || total->is_ratio)
        return false;
    VEC_FOR (row, &counts->rows)
        if (row->values.items[event].status == STATUS_COUNTED)
            sum += number_to_double(row->values.items[event].number);
    return sum > number_to_double(total->number) * (1 + 1e-9);
}

static void check_totals(const struct node *document, const struct result *result)
{
    const struct counts *counts = &result->counts;
    struct node events = node_member(document, "events");
    struct node runs = node_member(document, "runs");

    for (size_t i = 0; i < node_length(&events) && !document->reader->arena->failed; i++) {
        struct node event = node_item(&events, i);
        struct node value = node_member(&event, "value");
        size_t samples = counts->values.items[i].samples.count;

        if (samples && samples != result->runs)
            node_fail(&runs, "the number of samples");
        if (rows_exceed_total(counts, i))
            node_fail(&value, "the sum of its rows");
    }
}

struct result stat_load(const struct node *document)
{
    struct node spreads = node_member(document, "times");
    struct result result = {.counts = load_counts(document)};

    result.run = run_info_load(document);
    node_required(document, time_keys[TIME_ELAPSED]);
    fields_load(document, result_fields, &result);
    for (enum time time = 0; time < TIMES; time++) {
        struct node spread = node_member(&spreads, time_keys[time]);

        result.time_samples[time] = spread_load(&spread);
        check_time(document, &result, time);
    }
    check_totals(document, &result);
    FIELDS_LOAD_ALL(node_member(document, "sets"), guide_fields, &result.guides);
    return result;
}

struct tick stat_load_tick(const struct node *document)
{
    struct tick tick = {0};

    fields_load(document, tick_fields, &tick);
    tick.counts = load_counts(document);
    return tick;
}
