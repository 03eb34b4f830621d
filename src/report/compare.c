#include "report/compare.h"
#include "format/csv.h"
#include "format/json.h"
#include "format/print_error.h"
#include "report/stat.h"
#include "report/value_text.h"
#include "saved/stat.h"
#include "saved/value.h"

/* The comparisons are those of the second command, then of the third, and so on. */
static const struct comparison *comparison_at(const struct compare_result *compared, size_t command,
                                              size_t event)
{
    if (!command)
        return NULL;

    size_t each = compared->comparisons.count / (compared->results.count - 1);
    return event < each ? &compared->comparisons.items[(command - 1) * each + event] : NULL;
}

static value_vec *all_values(struct arena *arena, const struct compare_result *compared)
{
    value_vec *values = arena_array(arena, compared->results.count, sizeof(*values));

    for (size_t i = 0; values && i < compared->results.count; i++)
        values[i] = compare_values(arena, &compared->results.items[i]);
    return values;
}

static void add_row(struct table *table, size_t command, const struct value *value,
                    const struct comparison *c)
{
    static const enum text_style styles[VERDICTS] = {STYLE_DIM, STYLE_GOOD, STYLE_PLAIN, STYLE_BAD};
    struct report_buffer *out = table->out;
    struct number_text shown = value_number_text(out->arena, value);

    table_add(table, STYLE_BOLD, command ? NULL : value->name);
    table_add(table, STYLE_PLAIN, arena_printf(out->arena, "%zu", command + 1));
    table_add(table, STYLE_PLAIN,
              shown.unit ? arena_join(out->arena, shown.digits, " ", shown.unit) : shown.digits);
    table_add(table, STYLE_DIM, value_deviation(out->arena, value));
    if (c)
        comparison_cells(table, c);
    for (int i = 0; i < 2 && !c; i++)
        table_add(table, STYLE_PLAIN, NULL);
    table_add(table, c ? styles[c->verdict] : STYLE_PLAIN, c ? verdict_names[c->verdict] : NULL);
    table_add(table, STYLE_WARNING, command ? NULL : value_marks(out, value, true));
}

static void print_for_people(struct report_buffer *out, const struct compare_result *compared)
{
    static const char *const headings[] = {
        "event", "#", "mean", "std. dev.", "ratio to 1", "95% interval", "verdict", NULL};
    struct arena *arena = out->arena;
    struct table table = {.out = out, .columns = "lrrrrlll"};
    const struct result *first = &compared->results.items[0];
    const value_vec *values = all_values(arena, compared);

    report_heading(out,
                   arena_printf(arena, "Comparison of %zu commands, in %u shuffled round%s",
                                compared->results.count, first->runs, first->runs == 1 ? "" : "s"));
    for (size_t i = 0; i < compared->commands.count; i++)
        report_wrap(out, STYLE_BOLD, arena_printf(arena, "  %zu. ", i + 1),
                    compared->commands.items[i]);
    report_blank(out);
    table_add_headings(&table, headings);
    for (size_t event = 0; values && event < values[0].count; event++)
        for (size_t i = 0; i < compared->results.count && event < values[i].count; i++)
            add_row(&table, i, &values[i].items[event], comparison_at(compared, i, event));
    table_print(&table);
    report_blank(out);
    report_wrap(
        out, STYLE_DIM, "  ",
        arena_printf(arena,
                     "higher and lower: the whole interval is over %g%% from 1. same: all of "
                     "it is within that.",
                     100 * compared->threshold));
    report_footnotes(out);
    report_remarks(out, &first->run.notes, &compared->warnings);
}

static void print_csv(struct report_buffer *out, const struct compare_result *compared)
{
    const value_vec *values = all_values(out->arena, compared);

    print_warnings(&compared->warnings);
    csv_begin(out, "kind,command,name,value,unit,status,source,scope,reason,stddev,ratio,ci95_low,"
                   "ci95_high,verdict");
    csv_end(out);
    for (size_t i = 0; values && i < compared->results.count; i++) {
        VEC_FOR (value, &values[i]) {
            const struct comparison *c =
                comparison_at(compared, i, (size_t)(value - values[i].items));
            bool has_spread = value->samples.count > 1;

            csv_begin(out, c ? "comparison" : "base");
            csv_text(out, compared->commands.items[i]);
            value_csv(out, VALUE_COLUMNS, value);
            csv_text(out, reason_full_text(out->arena, value->reason));
            csv_real(out, has_spread,
                     has_spread ? spread_deviation(spread_of(&value->samples)) : 0);
            if (c)
                comparison_csv(out, c);
            for (int cell = 0; cell < 4 && !c; cell++)
                csv_text(out, NULL);
            csv_end(out);
        }
    }
}

static void print_json(struct report_buffer *out, const struct compare_result *compared)
{
    struct arena *arena = out->arena;
    json_t *document = document_new("compare");

    put(document, "commands", document_texts(arena, &compared->commands));
    put(document, "threshold", json_real(compared->threshold));
    put(document, "warnings", document_texts(arena, &compared->warnings));

    json_t *comparisons = put_array(document, "comparisons");
    VEC_FOR (c, &compared->comparisons)
        comparison_put(arena, append_object(comparisons), c);

    json_t *results = put_array(document, "results");
    VEC_FOR (result, &compared->results)
        document_append(results, stat_document(arena, result));
    document_print(out, document, false);
}

void compare_report(struct report_buffer *out, enum report_format format,
                    const struct compare_result *compared)
{
    if (format == FORMAT_JSON)
        print_json(out, compared);
    else if (format == FORMAT_CSV)
        print_csv(out, compared);
    else
        print_for_people(out, compared);
}

struct compare_result compare_load(const struct node *document)
{
    struct arena *arena = document->reader->arena;
    struct node results = node_required(document, "results");
    struct node comparisons = node_required(document, "comparisons");
    struct compare_result compared = {.commands = node_texts(node_required(document, "commands"))};

    compared.threshold = number_to_double(node_number(node_member(document, "threshold")));
    compared.warnings = node_texts(node_member(document, "warnings"));
    if (node_length(&results) < 2 || node_length(&results) != compared.commands.count)
        node_fail(&results, "a result for each of two or more commands");
    for (size_t i = 0; i < node_length(&results); i++) {
        struct node item = node_item(&results, i);
        struct result result = stat_load(&item);

        VEC_ADD(arena, &compared.results, result);
    }

    value_vec bases =
        compared.results.count ? compare_values(arena, compared.results.items) : (value_vec){0};
    if (node_length(&comparisons) != bases.count * (compared.results.count - 1))
        node_fail(&comparisons, "one for each event of each command but the first");
    for (size_t i = 0; i < node_length(&comparisons) && bases.count; i++) {
        struct node item = node_item(&comparisons, i);
        struct comparison c = comparison_load(&item);

        if (c.index != 1 + i / bases.count ||
            !name_equal(c.event, bases.items[i % bases.count].name))
            node_fail(&item, "in the order of the commands and their events");
        VEC_ADD(arena, &compared.comparisons, c);
    }
    return compared;
}
