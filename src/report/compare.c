#include "report/compare.h"

#include <string.h>

#include "analyze/conditions.h"
#include "format/csv.h"
#include "format/json.h"
#include "format/print_error.h"
#include "report/comparison.h"
#include "report/value_text.h"
#include "saved/value.h"

static const char *figure_text(struct arena *arena, const struct value *value, struct number number)
{
    struct value shown = *value;

    if (!value->reason.cause && texts_equal(value->unit, "bytes"))
        return number_text_bytes(arena, number_to_double(number));
    shown.number = number;

    struct number_text text = value_number_text(arena, &shown);
    return text.unit ? arena_join(arena, text.digits, " ", text.unit) : text.digits;
}

/* `label` and `marks` are NULL where those of the row above hold. `c` is NULL for the base. */
static void add_row(struct table *table, const char *label, size_t index, const struct value *value,
                    const struct comparison *c, const char *marks)
{
    static const enum text_style styles[VERDICTS] = {STYLE_DIM, STYLE_GOOD, STYLE_PLAIN, STYLE_BAD};
    struct arena *arena = table->out->arena;
    bool has_samples = !value->reason.cause && value->samples.count;

    table_add(table, STYLE_BOLD, label);
    table_add(table, STYLE_PLAIN, arena_printf(arena, "%zu", index + 1));
    table_add(table, STYLE_PLAIN, figure_text(arena, value, value->number));
    table_add(table, STYLE_DIM, value_deviation(arena, value));
    table_add(table, STYLE_PLAIN,
              has_samples ? figure_text(arena, value, median_of(arena, &value->samples)) : NULL);
    table_add(table, STYLE_PLAIN,
              has_samples ? figure_text(arena, value, spread_of(&value->samples).min) : NULL);
    if (c) {
        comparison_cells(table, c);
        table_add(table, styles[c->verdict], verdict_names[c->verdict]);
    } else {
        for (int i = 0; i < 3; i++)
            table_add(table, STYLE_PLAIN, NULL);
    }
    table_add(table, STYLE_WARNING, marks);
}

static void add_event(struct table *table, const struct compare_result *compared,
                      const struct compare_row *row, size_t position)
{
    const char *label = comparison_label(table->out->arena, row->event, row->region);
    const char *marks_above = NULL;

    for (size_t i = 0; i < compared->results.count; i++) {
        struct value value = result_value(&compared->results.items[i], row->region, row->event);
        const char *marks = value_marks(table->out, &value, true);

        add_row(table, i ? NULL : label, i, &value, compare_at(compared, i, position),
                texts_equal(marks, marks_above) ? NULL : marks);
        marks_above = marks;
    }
}

/* Each native run measures its peak memory, so people are shown it without asking. */
static void add_peak_memory(struct table *table, const struct compare_result *compared)
{
    const struct result *first = &compared->results.items[0];
    struct value base = result_time(first, TIME_PEAK_MEMORY);

    if (base.reason.cause || values_find(&first->counts.values, "max-rss"))
        return;
    add_row(table, base.name, 0, &base, NULL, NULL);
    for (size_t i = 1; i < compared->results.count; i++) {
        struct value other = result_time(&compared->results.items[i], TIME_PEAK_MEMORY);
        struct comparison c =
            comparison_of(&base, &other, compared->is_interleaved, compared->threshold);

        add_row(table, NULL, i, &other, &c, NULL);
    }
}

static void print_table(struct report_buffer *out, const struct compare_result *compared)
{
    const char *headings[] = {"event", "#",          "mean",         "std. dev.", "median",
                              "min",   "ratio to 1", "95% interval", "verdict",   NULL};
    struct table table = {.out = out, .columns = "lrrrrrrlll"};
    compare_row_vec rows = compare_rows(out->arena, compared);
    size_t row = 0;

    if (compared->results.count == 1)
        headings[6] = headings[7] = headings[8] = NULL;
    table_add_headings(&table, headings);
    for (; row < rows.count && !rows.items[row].region; row++)
        add_event(&table, compared, &rows.items[row], row);
    add_peak_memory(&table, compared);
    for (; row < rows.count; row++)
        add_event(&table, compared, &rows.items[row], row);
    table_print(&table);
}

static const char *title_of(struct arena *arena, const struct compare_result *compared)
{
    unsigned runs = compared->results.items[0].runs;
    const char *plural = runs == 1 ? "" : "s";

    if (compared->results.count == 1)
        return arena_printf(arena, "One command, in %u run%s", runs, plural);
    return arena_printf(arena,
                        compared->is_interleaved
                            ? "Comparison of %zu commands, in %u shuffled round%s"
                            : "Comparison of %zu commands, one after another, in %u run%s each",
                        compared->results.count, runs, plural);
}

/* A table has footnotes for the notes of its values, and CSV has none. */
static string_vec notes_of(struct arena *arena, const struct compare_result *compared,
                           bool includes_values)
{
    string_vec notes = {0};

    VEC_FOR (result, &compared->results) {
        string_vec own = includes_values ? result_all_notes(arena, result) : result->run.notes;

        VEC_FOR (note, &own)
            strings_intern(arena, &notes, *note);
    }
    return notes;
}

static void print_for_people(struct report_buffer *out, const struct compare_result *compared)
{
    struct arena *arena = out->arena;
    string_vec notes = notes_of(arena, compared, false);

    report_heading(out, title_of(arena, compared));
    for (size_t i = 0; i < compared->commands.count; i++) {
        const char *name = compared->names.items[i];
        const char *command = compared->commands.items[i];

        report_wrap(out, STYLE_BOLD, arena_printf(arena, "  %zu. ", i + 1),
                    strcmp(name, command) == 0 ? name : arena_join(arena, name, ": ", command));
    }
    report_blank(out);
    print_table(out, compared);
    report_footnotes(out);
    report_remarks(out, &notes, &compared->warnings);
    report_blank(out);
    compare_print_conclusion(out, compared);
    if (compared->is_judged)
        compare_print_verdict(out, compared, "  ");
}

static void print_csv_row(struct report_buffer *out, const struct compare_result *compared,
                          size_t index, const struct compare_row *row, const struct comparison *c)
{
    struct value value = result_value(&compared->results.items[index], row->region, row->event);
    struct spread spread = value.samples.count ? spread_of(&value.samples) : (struct spread){0};

    csv_begin(out, c ? "comparison" : "base");
    csv_text(out, compared->commands.items[index]);
    value_csv(out, VALUE_COLUMNS, &value);
    csv_text(out, reason_full_text(out->arena, value.reason));
    csv_real(out, spread.count > 1, spread_deviation(spread));
    if (c)
        comparison_csv(out, c);
    for (int cell = 0; cell < 4 && !c; cell++)
        csv_text(out, NULL);
    csv_text(out, row->region);
    csv_number(out, spread.count,
               spread.count ? median_of(out->arena, &value.samples) : spread.min);
    csv_number(out, spread.count, spread.min);
    csv_text(out, compared->names.items[index]);
    csv_text(out, c && c->is_judged ? check_verdict_names[c->check] : NULL);
    csv_end(out);
}

static void print_csv(struct report_buffer *out, const struct compare_result *compared)
{
    compare_row_vec rows = compare_rows(out->arena, compared);
    string_vec notes = notes_of(out->arena, compared, true);

    print_remarks(out, &notes, &compared->warnings);
    csv_begin(out, "kind,command,name,value,unit,status,source,scope,reason,stddev,ratio,ci95_low,"
                   "ci95_high,verdict,region,median,min,command_name,check");
    csv_end(out);
    for (size_t i = 0; i < compared->results.count; i++)
        for (size_t row = 0; row < rows.count; row++)
            print_csv_row(out, compared, i, &rows.items[row], compare_at(compared, i, row));
}

void compare_report(struct report_buffer *out, enum report_format format,
                    const struct compare_result *compared)
{
    if (format == FORMAT_JSON)
        document_print(out, compare_document(out->arena, compared), false);
    else if (format == FORMAT_CSV)
        print_csv(out, compared);
    else
        print_for_people(out, compared);
}
