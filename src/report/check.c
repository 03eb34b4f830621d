#include "report/check.h"
#include "format/csv.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/number_text.h"
#include "format/print_error.h"
#include "report/compare.h"
#include "report/stat.h"
#include "saved/stat.h"

static const enum text_style styles[CHECK_VERDICTS] = {STYLE_GOOD, STYLE_BAD, STYLE_WARNING};

static void print_table(struct report_buffer *out, const struct check_result *checked)
{
    static const char *const headings[] = {"event",        "baseline", "now",    "ratio",
                                           "95% interval", "limit",    "verdict"};
    struct table table = {.out = out, .columns = "lrrrlrl"};

    table_add_headings(&table, headings);
    VEC_FOR (each, &checked->events) {
        table_add(&table, STYLE_BOLD, each->comparison.event);
        table_add(&table, STYLE_PLAIN, number_text_with_unit(out->arena, each->before, each->unit));
        table_add(&table, STYLE_PLAIN, number_text_with_unit(out->arena, each->after, each->unit));
        comparison_cells(&table, &each->comparison);
        table_add(&table, STYLE_PLAIN,
                  arena_printf(out->arena, "+%g%%", 100 * each->comparison.threshold));
        table_add(&table, styles[each->verdict], check_verdict_names[each->verdict]);
    }
    table_print(&table);
    report_footnotes(out);
    report_blank(out);
}

static void print_for_people(struct report_buffer *out, const struct check_result *checked)
{
    static const char *const meanings[CHECK_VERDICTS] = {
        "nothing rose by more than its limit", "something rose by more than its limit",
        "too noisy to tell; use more runs (-r), a wider limit, or --simulate"};
    struct arena *arena = out->arena;
    const struct result *result = &checked->result;

    report_heading(out, arena_printf(arena, "Check of %s against %s, in %u %srun%s",
                                     escape_command(arena, &result->run.command), checked->baseline,
                                     result->runs, result->run.has_elapsed ? "" : "simulated ",
                                     result->runs == 1 ? "" : "s"));
    if (checked->events.count)
        print_table(out, checked);
    if (checked->is_updated)
        report_wrap(out, STYLE_GOOD, "  updated: ",
                    arena_printf(arena, "%s now holds this result", checked->baseline));
    else
        report_wrap(out, styles[checked->verdict],
                    arena_printf(arena, "  %s: ", check_verdict_names[checked->verdict]),
                    meanings[checked->verdict]);
    report_remarks(out, &(string_vec){0}, &result->run.warnings);
}

static void print_csv(struct report_buffer *out, const struct check_result *checked)
{
    print_warnings(&checked->result.run.warnings);
    csv_begin(out, "kind,name,value,unit,baseline,ratio,ci95_low,ci95_high,verdict,limit,check");
    csv_end(out);
    VEC_FOR (each, &checked->events) {
        csv_begin(out, "check");
        csv_text(out, each->comparison.event);
        csv_number(out, true, each->after);
        csv_text(out, each->unit);
        csv_number(out, true, each->before);
        comparison_csv(out, &each->comparison);
        csv_real(out, true, each->comparison.threshold);
        csv_text(out, check_verdict_names[each->verdict]);
        csv_end(out);
    }
}

static void print_json(struct report_buffer *out, const struct check_result *checked)
{
    struct arena *arena = out->arena;
    const char *command = escape_command(arena, &checked->result.run.command);
    json_t *document = document_new("check");

    put_text(arena, document, "verdict", check_verdict_names[checked->verdict]);
    put_text(arena, document, "baseline", checked->baseline);
    put(document, "updated", json_boolean(checked->is_updated));

    json_t *comparisons = put_array(document, "comparisons");
    VEC_FOR (each, &checked->events) {
        json_t *object = append_object(comparisons);
        struct comparison comparison = each->comparison;

        comparison.command = command;
        comparison_put(arena, object, &comparison);
        put(object, "baseline", document_number(each->before));
        put(object, "value", document_number(each->after));
        put_text(arena, object, "unit", each->unit);
        put_text(arena, object, "check", check_verdict_names[each->verdict]);
    }
    put(document, "result", stat_document(arena, &checked->result));
    document_print(out, document, false);
}

void check_report(struct report_buffer *out, enum report_format format,
                  const struct check_result *checked)
{
    if (format == FORMAT_JSON)
        print_json(out, checked);
    else if (format == FORMAT_CSV)
        print_csv(out, checked);
    else
        print_for_people(out, checked);
}

struct check_result check_load(const struct node *document)
{
    struct node result = node_required(document, "result");
    struct node comparisons = node_required(document, "comparisons");
    struct check_result checked = {.baseline = node_name(node_member(document, "baseline"))};

    checked.is_updated = node_flag(node_member(document, "updated"));
    checked.verdict =
        node_choice(node_member(document, "verdict"), check_verdict_names, CHECK_VERDICTS);
    checked.result = stat_load(&result);
    for (size_t i = 0; i < node_length(&comparisons); i++) {
        struct node item = node_item(&comparisons, i);
        struct checked_event each = {.comparison = comparison_load(&item)};

        each.unit = node_text(node_member(&item, "unit"));
        each.before = node_number(node_member(&item, "baseline"));
        each.after = node_number(node_member(&item, "value"));
        each.verdict =
            node_choice(node_member(&item, "check"), check_verdict_names, CHECK_VERDICTS);
        VEC_ADD(document->reader->arena, &checked.events, each);
    }
    return checked;
}
