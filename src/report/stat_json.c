#include "report/json.h"
#include "report/stat.h"

static json_t *number_or_null(enum status status, struct number number)
{
    return status == STATUS_UNAVAILABLE ? json_null() : document_number(number);
}

/* What is the same in every row and tick is given once, with the total. */
static void put_particulars(struct arena *arena, json_t *event, const struct value *value)
{
    put_text(arena, event, "formula", value->formula);
    put_text(arena, event, "missing", value->missing);
    put(event, "notes", document_texts(arena, &value->notes));
    if (value->pass)
        put(event, "pass", json_integer(value->pass));
}

static void put_values(struct arena *arena, json_t *object, const value_vec *values, bool is_total)
{
    json_t *events = put_array(object, "events");

    VEC_FOR (value, values) {
        json_t *event = append_object(events);

        put_text(arena, event, "name", value->name);
        put(event, "value", number_or_null(value->status, value->number));
        put_text(arena, event, "unit", value->unit);
        put_text(arena, event, "status", status_name(value->status));
        put_text(arena, event, "source", source_name(value->source));
        put_text(arena, event, "scope", scope_name(value->scope));
        put_text(arena, event, "via", value->via);
        put_text(arena, event, "match", match_name(value->match));
        put_text(arena, event, "reason", value_reason(arena, value));
        put_count(event, "raw", value->has_raw, value->raw);
        put_count(event, "enabled_ns", value->has_times, value->enabled);
        put_count(event, "running_ns", value->has_times, value->running);
        if (is_total)
            put_particulars(arena, event, value);
        if (value->ratio_label)
            put(event, "ratio",
                json_pack("{sf ss}", "value", value->ratio, "label", value->ratio_label));

        json_t *parts = value->parts.count ? put_array(event, "parts") : NULL;
        VEC_FOR (each, &value->parts) {
            json_t *part = append_object(parts);

            put_text(arena, part, "pmu", each->pmu);
            put(part, "value", number_or_null(each->status, each->number));
            put_text(arena, part, "status", status_name(each->status));
        }
    }
}

static void put_counts(struct arena *arena, json_t *document, const struct counts *counts,
                       bool is_total)
{
    put_values(arena, document, &counts->values, is_total);
    if (!counts->has_threads && !counts->has_cpus)
        return;

    json_t *rows = put_array(document, counts->has_threads ? "threads" : "cpus");
    VEC_FOR (each, &counts->rows) {
        json_t *row = append_object(rows);

        put_count(row, counts->has_threads ? "tid" : "cpu", each->id >= 0, (uint64_t)each->id);
        if (counts->has_threads)
            put_text(arena, row, "name", each->name);
        put_values(arena, row, &each->values, false);
    }
}

static void put_run(struct arena *arena, json_t *document, const struct result *result)
{
    const struct resources *used = &result->resources;
    json_t *host = put_object(document, "host");

    put_text(arena, host, "name", result->host);
    put_text(arena, host, "cpu", result->cpu);
    put_text(arena, host, "kernel", result->kernel);
    put_count(document, "rank", result->rank >= 0, (uint64_t)result->rank);
    put(document, "command", document_texts(arena, &result->command));
    put_text(arena, document, "subject", result->subject);

    json_t *exit = put_object(document, "exit");
    put_count(exit, "code", result->has_exit && !result->exit_signal, (uint64_t)result->exit_code);
    put_count(exit, "signal", result->exit_signal, (uint64_t)result->exit_signal);
    put(document, "timed_out", json_boolean(result->timed_out));
    put_count(document, "elapsed_ns", result->has_elapsed, (uint64_t)result->elapsed_ns);
    put(document, "delay_ns", json_integer(result->delay_ns));
    put_count(document, "user_ns", result->has_resources, (uint64_t)used->user_ns);
    put_count(document, "system_ns", result->has_resources, (uint64_t)used->system_ns);
    put_count(document, "max_rss_bytes", result->has_resources, (uint64_t)used->max_rss_bytes);
    put_count(document, "passes", result->passes, result->passes);
    put_text(arena, document, "cache_model", result->cache_model);
}

void stat_json(struct page *page, const struct result *result, bool on_one_line)
{
    struct arena *arena = page->arena;
    json_t *document = document_new("stat");

    put_run(arena, document, result);
    put(document, "warnings", document_texts(arena, &result->warnings));
    put(document, "notes", document_texts(arena, &result->notes));
    put_counts(arena, document, &result->counts, true);

    json_t *sets = put_array(document, "sets");
    VEC_FOR (guide, &result->guides) {
        json_t *set = append_object(sets);

        put_text(arena, set, "name", guide->name);
        put_text(arena, set, "guide", guide->text);
    }
    document_print(page, document, on_one_line);
}

void stat_json_tick(struct page *page, const struct tick *tick)
{
    json_t *document = document_new("interval");

    put(document, "time_ns", json_integer(tick->time_ns));
    put(document, "elapsed_ns", json_integer(tick->length_ns));
    put_counts(page->arena, document, &tick->counts, false);
    document_print(page, document, true);
}
