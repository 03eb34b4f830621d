#include "report/stat.h"
#include "format/json.h"

static json_t *number_or_null(enum status status, struct number number)
{
    return status == STATUS_UNAVAILABLE ? json_null() : document_number(number);
}

/* What is the same in every row and tick is given once, with the total. */
static void put_particulars(struct arena *arena, json_t *event, const struct value *value)
{
    put(event, "notes", document_texts(arena, &value->notes));
    if (value->modifiers)
        put_text(arena, event, "modifiers", value->modifiers);
    if (value->is_own_metric)
        put(event, "own_metric", json_true());
    if (value->pass)
        put(event, "pass", json_integer(value->pass));
}

/* Without samples, all is null. */
static void put_spread(json_t *object, const number_vec *samples)
{
    struct spread spread = samples->count ? spread_of(samples) : (struct spread){0};

    put(object, "stddev", spread.count > 1 ? json_real(spread_deviation(spread)) : json_null());
    put(object, "ci95", document_interval(spread.interval));
    put(object, "min", spread.count ? document_number(spread.min) : json_null());
    put(object, "max", spread.count ? document_number(spread.max) : json_null());

    json_t *array = put_array(object, "samples");
    VEC_FOR (sample, samples)
        document_append(array, document_number(*sample));
}

void stat_put_value(struct arena *arena, json_t *event, const struct value *value, bool is_total)
{
    put_text(arena, event, "name", value->name);
    put(event, "value", number_or_null(value->status, value->number));
    put_text(arena, event, "unit", value->unit);
    put_text(arena, event, "status", status_names[value->status]);
    put_text(arena, event, "source", source_names[value->source]);
    put_text(arena, event, "scope", scope_names[value->scope]);
    put_text(arena, event, "via", value->via);
    put_text(arena, event, "match", match_names[value->match]);
    put_text(arena, event, "reason", reason_full_text(arena, value->reason));
    put_count(event, "raw", value->has_raw, value->raw);
    put_count(event, "enabled_ns", value->has_times, value->enabled);
    put_count(event, "running_ns", value->has_times, value->running);
    if (is_total || value->formula) {
        put_text(arena, event, "formula", value->formula);
        put_text(arena, event, "missing", value->reason.operand);
    }
    if (is_total)
        put_particulars(arena, event, value);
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
    }
}

enum detail { DETAIL_ROW, DETAIL_TOTAL, DETAIL_REPEATED };

static void put_values(struct arena *arena, json_t *object, const value_vec *values,
                       enum detail detail)
{
    json_t *events = put_array(object, "events");

    VEC_FOR (value, values) {
        json_t *event = append_object(events);

        stat_put_value(arena, event, value, detail >= DETAIL_TOTAL);
        if (detail == DETAIL_REPEATED)
            put_spread(event, &value->samples);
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

    json_t *rows = counts->has_threads || counts->has_cpus
                       ? put_array(document, counts->has_threads ? "threads" : "cpus")
                       : NULL;
    VEC_FOR (row, &counts->rows)
        put_row(arena, append_object(rows), row, counts->has_threads, false);

    json_t *regions = counts->has_regions ? put_array(document, "regions") : NULL;
    VEC_FOR (each, &counts->regions) {
        json_t *region = append_object(regions);

        put_text(arena, region, "name", each->name);
        put_count(region, "calls", true, each->calls);
        put_values(arena, region, &each->values, DETAIL_ROW);

        json_t *threads = counts->has_threads ? put_array(region, "threads") : NULL;
        for (size_t i = 0; i < each->thread_count; i++)
            put_row(arena, append_object(threads), &each->threads[i], true, true);
    }
}

void stat_put_exit(json_t *document, struct exit_info exit)
{
    json_t *object = put_object(document, "exit");

    put_count(object, "code", exit.is_known && !exit.signal, (uint64_t)exit.code);
    put_count(object, "signal", exit.signal, (uint64_t)exit.signal);
    put(document, "timed_out", json_boolean(exit.timed_out));
}

static void put_run(struct arena *arena, json_t *document, const struct result *result)
{
    json_t *host = put_object(document, "host");

    put_text(arena, host, "name", result->host);
    put_text(arena, host, "cpu", result->cpu);
    put_text(arena, host, "kernel", result->kernel);
    put_count(document, "rank", result->rank >= 0, (uint64_t)result->rank);
    put(document, "command", document_texts(arena, &result->command));
    put_text(arena, document, "subject", result->subject);
    stat_put_exit(document, result->exit);
    for (enum time time = 0; time < TIMES; time++)
        put_count(document, time_keys[time], result_has_time(result, time),
                  (uint64_t)result->times[time]);
    put(document, "delay_ns", json_integer(result->delay_ns));
    put(document, "no_inherit", json_boolean(result->no_inherit));
    put_count(document, "passes", result->passes, result->passes);
    put_count(document, "runs", result->runs, result->runs);
    put_text(arena, document, "cache_model", result->cache_model);
}

json_t *stat_document(struct arena *arena, const struct result *result)
{
    json_t *document = document_new("stat");

    put_run(arena, document, result);
    put(document, "warnings", document_texts(arena, &result->warnings));
    put(document, "notes", document_texts(arena, &result->notes));
    put_counts(arena, document, &result->counts, result->runs ? DETAIL_REPEATED : DETAIL_TOTAL);

    json_t *times = result->runs ? put_object(document, "times") : NULL;
    for (enum time time = 0; time < TIMES && times; time++)
        put_spread(put_object(times, time_keys[time]), &result->time_samples[time]);

    json_t *sets = put_array(document, "sets");
    VEC_FOR (guide, &result->guides) {
        json_t *set = append_object(sets);

        put_text(arena, set, "name", guide->name);
        put_text(arena, set, "guide", guide->text);
    }
    return document;
}

json_t *stat_tick_document(struct arena *arena, const struct tick *tick)
{
    json_t *document = document_new("interval");

    put(document, "time_ns", json_integer(tick->time_ns));
    put(document, "elapsed_ns", json_integer(tick->length_ns));
    put_counts(arena, document, &tick->counts, DETAIL_ROW);
    return document;
}
