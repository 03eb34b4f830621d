#include "report/merged.h"
#include "format/csv.h"
#include "format/json.h"
#include "format/print_error.h"
#include "format/table.h"
#include "report/stat.h"
#include "report/value_text.h"
#include "saved/value.h"

static const char *outlier_text(struct arena *arena, const struct merged_value *value)
{
    const struct origin *origin = &value->outlier;
    const char *text =
        origin->rank < 0 ? origin->file : arena_printf(arena, "rank %ld", origin->rank);

    if (origin->host)
        text = arena_join(arena, text, " on ", origin->host);
    return arena_printf(arena, "%s (%s)", text,
                        number_is_less(value->min, value->outlying) ? "max" : "min");
}

static void add_row(struct table *table, const struct merged_value *value, bool has_sum)
{
    struct arena *arena = table->out->arena;
    const struct value *sum = &value->sum;
    const struct number spread[] = {value->min, value->mean, value->max};

    table_add(table, STYLE_BOLD, sum->name);
    table_add(table, STYLE_BOLD,
              sum->reason.cause || !has_sum ? "-"
                                            : number_text_with_unit(arena, sum->number, sum->unit));
    for (size_t i = 0; i < ARRAY_SIZE(spread); i++)
        table_add(table, STYLE_PLAIN,
                  value->has_spread ? number_text_with_unit(arena, spread[i], sum->unit) : "-");
    table_add(table, STYLE_PLAIN, value->has_outlier ? outlier_text(arena, value) : NULL);
    table_add(table, STYLE_WARNING, value_marks(table->out, sum, true));
}

static void print_for_people(struct report_buffer *out, const struct merged *merged)
{
    static const char *const headings[] = {
        "event", "sum", "min", "mean", "max", "furthest from the median", NULL};
    struct table table = {.out = out, .columns = "lrrrrll"};

    report_heading(out, arena_printf(out->arena, "%zu results, merged", merged->results));
    table_add_headings(&table, headings);
    VEC_FOR (value, &merged->values)
        add_row(&table, value, true);
    if (merged->elapsed.has_spread)
        add_row(&table, &merged->elapsed, false);
    table_print(&table);
    report_footnotes(out);
    report_remarks(out, &(string_vec){0}, &merged->warnings);
}

static void put_line(struct report_buffer *out, const char *kind, const struct merged_value *value)
{
    const struct origin none = {.rank = -1};
    const struct origin *origin = value->has_outlier ? &value->outlier : &none;

    csv_begin(out, kind);
    value_csv(out, VALUE_COLUMNS, &value->sum);
    csv_text(out, reason_full_text(out->arena, value->sum.reason));
    csv_number(out, value->has_spread, value->min);
    csv_number(out, value->has_spread, value->max);
    csv_number(out, value->has_spread, value->mean);
    csv_count(out, origin->rank >= 0, (uint64_t)origin->rank);
    csv_text(out, origin->host);
    csv_text(out, origin->file);
    csv_end(out);
}

static void print_csv(struct report_buffer *out, const struct merged *merged)
{
    print_warnings(&merged->warnings);
    csv_begin(out, "kind,name,value,unit,status,source,scope,reason,min,max,mean,outlier_rank,"
                   "outlier_host,outlier_file");
    csv_end(out);
    VEC_FOR (value, &merged->values)
        put_line(out, "merged", value);
    put_line(out, "time", &merged->elapsed);
}

static void put_value(struct arena *arena, json_t *object, const struct merged_value *value)
{
    value_put(arena, object, &value->sum, true);
    put(object, "min", value->has_spread ? document_number(value->min) : json_null());
    put(object, "max", value->has_spread ? document_number(value->max) : json_null());
    put(object, "mean", value->has_spread ? document_number(value->mean) : json_null());
    put(object, "outlier", json_null());

    json_t *outlier = value->has_outlier ? put_object(object, "outlier") : NULL;
    if (!outlier)
        return;
    put_count(outlier, "rank", value->outlier.rank >= 0, (uint64_t)value->outlier.rank);
    put_text(arena, outlier, "host", value->outlier.host);
    put_text(arena, outlier, "file", value->outlier.file);
    put(outlier, "value", document_number(value->outlying));
}

static void print_json(struct report_buffer *out, const struct merged *merged)
{
    json_t *document = document_new("report");

    put_count(document, "results", true, merged->results);
    put(document, "warnings", document_texts(out->arena, &merged->warnings));

    json_t *events = put_array(document, "events");
    VEC_FOR (value, &merged->values)
        put_value(out->arena, append_object(events), value);
    put_value(out->arena, put_object(document, "elapsed"), &merged->elapsed);
    document_print(out, document, false);
}

void merged_report(struct report_buffer *out, enum report_format format,
                   const struct merged *merged)
{
    if (format == FORMAT_JSON)
        print_json(out, merged);
    else if (format == FORMAT_CSV)
        print_csv(out, merged);
    else
        print_for_people(out, merged);
}

static struct merged_value load_value(struct node node)
{
    struct node outlier = node_member(&node, "outlier");
    struct merged_value value = {.sum = value_load(&node), .has_outlier = !node_is_null(outlier)};

    value.has_spread = !node_is_null(node_required(&node, "mean"));
    if (value.has_spread) {
        value.min = node_number(node_member(&node, "min"));
        value.max = node_number(node_member(&node, "max"));
        value.mean = node_number(node_member(&node, "mean"));
    }
    if (value.has_outlier) {
        value.outlier.file = node_name(node_member(&outlier, "file"));
        value.outlier.host = node_text(node_member(&outlier, "host"));
        value.outlier.rank = (long)node_count(node_member(&outlier, "rank"), -1);
        value.outlying = node_number(node_member(&outlier, "value"));
    }
    return value;
}

struct merged merged_load(const struct node *document)
{
    struct node events = node_required(document, "events");
    struct merged merged = {.results = (size_t)node_count(node_required(document, "results"), 0)};

    merged.warnings = node_texts(node_member(document, "warnings"));
    merged.elapsed = load_value(node_required(document, "elapsed"));
    for (size_t i = 0; i < node_length(&events); i++) {
        struct merged_value value = load_value(node_item(&events, i));

        VEC_ADD(document->reader->arena, &merged.values, value);
    }
    return merged;
}
