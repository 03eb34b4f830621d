#include "report/suite.h"

#include <string.h>

#include "base/map.h"
#include "format/csv.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/print_error.h"
#include "report/check.h"
#include "report/comparison.h"
#include "report/value_text.h"

/* Benchmarks are shown in this order. Markdown folds away all from the last on. */
static const enum benchmark_verdict order[] = {
    BENCHMARK_REGRESSION, BENCHMARK_FAILED,  BENCHMARK_INCONCLUSIVE, BENCHMARK_IMPROVED,
    BENCHMARK_NEW,        BENCHMARK_REMOVED, BENCHMARK_PASS};

static const enum text_style styles[BENCHMARK_VERDICTS] = {
    [BENCHMARK_PASS] = STYLE_GOOD,     [BENCHMARK_REGRESSION] = STYLE_BAD,
    [BENCHMARK_IMPROVED] = STYLE_GOOD, [BENCHMARK_INCONCLUSIVE] = STYLE_WARNING,
    [BENCHMARK_NEW] = STYLE_WARNING,   [BENCHMARK_REMOVED] = STYLE_WARNING,
    [BENCHMARK_FAILED] = STYLE_BAD};

/* A remark that many benchmarks share names only this many of them. */
enum { NAMES_SHOWN = 3 };

/* Markdown has a limit on its size, and gives the causes of this many regressions. */
enum { CAUSES_IN_MARKDOWN = 100 };

static struct table table_for(struct report_buffer *out)
{
    struct table table = {.out = out, .columns = "llrrrrll"};

    table_add_headings(&table, (const char *[]){"benchmark", "event", "baseline", "now", "change",
                                                "limit", "verdict", NULL});
    return table;
}

static void add_verdict(struct table *table, const struct benchmark *benchmark,
                        enum benchmark_verdict verdict)
{
    const char *text = benchmark_verdict_names[verdict];

    if (benchmark->checked.is_updated && verdict == BENCHMARK_PASS)
        text = "updated";
    table_add(table, styles[verdict], text);
}

static void add_comparison(struct table *table, const struct benchmark *benchmark,
                           const struct comparison *c, bool is_updated)
{
    struct arena *arena = table->out->arena;
    struct value value = result_value(&benchmark->checked.result, c->region, c->event);
    enum benchmark_verdict verdict = is_updated ? BENCHMARK_PASS : (enum benchmark_verdict)c->check;

    table_add(table, STYLE_BOLD, benchmark->name);
    table_add(table, STYLE_PLAIN, comparison_label(arena, c->event, c->region));
    table_add(table, STYLE_PLAIN, number_text_with_unit(arena, c->before, c->unit));
    table_add(table, STYLE_PLAIN, number_text_with_unit(arena, c->after, c->unit));
    table_add(table, STYLE_BOLD, percent_change_text(arena, c->before, c->after));
    table_add(table, STYLE_PLAIN, comparison_limit_text(arena, c));
    if (c->is_only_shown)
        table_add(table, STYLE_DIM, NOT_JUDGED);
    else
        add_verdict(table, benchmark,
                    c->verdict == VERDICT_LOWER && !is_updated ? BENCHMARK_IMPROVED : verdict);
    table_add(table, STYLE_DIM, value_marks(table->out, &value, false));
}

/* Adds a row for what was compared with nothing. `value` is NULL if nothing was measured. */
static void add_alone(struct table *table, const struct benchmark *benchmark,
                      const struct value *value)
{
    bool is_counted = value && !value->reason.cause;

    table_add(table, STYLE_BOLD, benchmark->name);
    table_add(table, STYLE_PLAIN, value ? value->name : NULL);
    table_add(table, STYLE_PLAIN, NULL);
    table_add(table, STYLE_PLAIN,
              is_counted ? number_text_with_unit(table->out->arena, value->number, value->unit)
                         : NULL);
    table_add(table, STYLE_PLAIN, NULL);
    table_add(table, STYLE_PLAIN, NULL);
    add_verdict(table, benchmark, benchmark->verdict);
    table_add(table, STYLE_DIM, value ? value_marks(table->out, value, false) : NULL);
}

/* Markdown has no room for every event of very many benchmarks, and keeps those that decide. */
static bool shows_only_failures(const struct report_buffer *out, const struct suite_result *suite,
                                enum benchmark_verdict verdict)
{
    return out->terminal.is_markdown && verdict == BENCHMARK_REGRESSION &&
           suite_count(suite, verdict) > CAUSES_IN_MARKDOWN;
}

/*
 * Prints the benchmarks whose verdicts are in `order` from `first` up to `end`, if there are any.
 */
static void print_table(struct report_buffer *out, const struct suite_result *suite, size_t first,
                        size_t end)
{
    struct table table = table_for(out);
    size_t headings = table.cells.count;

    for (size_t i = first; i < end; i++) {
        bool is_brief = shows_only_failures(out, suite, order[i]);

        VEC_FOR (benchmark, &suite->benchmarks) {
            if (benchmark->verdict != order[i])
                continue;
            VEC_FOR (c, &benchmark->checked.comparisons)
                if (!is_brief || c->check != CHECK_PASS)
                    add_comparison(&table, benchmark, c, suite->is_updated);
            if (!benchmark->has_result)
                add_alone(&table, benchmark, NULL);
            else if (!benchmark->checked.comparisons.count)
                VEC_FOR (value, &benchmark->checked.result.counts.values)
                    add_alone(&table, benchmark, value);
        }
    }
    if (table.cells.count == headings)
        return;
    table_print(&table);
    report_footnotes(out);
    report_blank(out);
}

static void print_failure(struct report_buffer *out, const struct benchmark *benchmark)
{
    const char *lead = arena_printf(out->arena, "  %s failed: ", benchmark->name);

    for (const char *line = benchmark->reason; line && *line; lead = "    ") {
        size_t length = strcspn(line, "\n");

        report_wrap(out, STYLE_BAD, lead, arena_copy(out->arena, line, length));
        line += length + (line[length] != '\0');
    }
}

static void print_details(struct report_buffer *out, const struct suite_result *suite,
                          size_t most_causes)
{
    size_t regressions = 0, others = 0;

    VEC_FOR (benchmark, &suite->benchmarks)
        if (benchmark->verdict == BENCHMARK_REGRESSION && regressions++ < most_causes)
            check_print_causes(out, &benchmark->checked,
                               arena_printf(out->arena, "  %s: ", benchmark->name));
    if (regressions > most_causes)
        report_wrap(
            out, STYLE_PLAIN, "  ",
            arena_printf(out->arena,
                         "The causes of %zu more regressions are in the report as text or JSON.",
                         regressions - most_causes));
    VEC_FOR (benchmark, &suite->benchmarks)
        if (benchmark->verdict != BENCHMARK_REGRESSION && benchmark->checked.explanation.count &&
            others++ < most_causes)
            check_print_causes(out, &benchmark->checked,
                               arena_printf(out->arena, "  %s: ", benchmark->name));
    VEC_FOR (benchmark, &suite->benchmarks) {
        if (benchmark->verdict != BENCHMARK_FAILED)
            continue;
        print_failure(out, benchmark);
        report_blank(out);
    }
}

/* Returns each remark once, after the names of the benchmarks that have it. */
static string_vec shared_remarks(struct arena *arena, const struct suite_result *suite,
                                 bool are_warnings)
{
    struct sharers {
        const char *names;
        size_t count;
    };
    struct map by_text = {0};
    string_vec remarks = {0};

    VEC_FOR (benchmark, &suite->benchmarks) {
        const struct result *result = &benchmark->checked.result;
        string_vec texts = are_warnings ? result->run.warnings : result_all_notes(arena, result);

        VEC_FOR (text, &texts) {
            struct sharers *sharers =
                map_value(map_entry(arena, &by_text, *text, strlen(*text), sizeof(*sharers)));

            if (sharers && sharers->count++ < NAMES_SHOWN)
                sharers->names = arena_join(arena, sharers->names, ", ", benchmark->name);
        }
    }
    VEC_FOR (entry, &by_text.entries) {
        const struct sharers *sharers = (*entry)->value;
        const char *names = sharers->names;

        if (sharers->count > NAMES_SHOWN)
            names = arena_printf(arena, "%s and %zu more", names, sharers->count - NAMES_SHOWN);
        VEC_ADD(arena, &remarks, arena_join(arena, names, ": ", (*entry)->key));
    }
    return remarks;
}

/* Returns "1 regression, 48 pass", in the order of the table. */
static const char *tally_of(struct arena *arena, const struct suite_result *suite)
{
    const char *tally = NULL;

    for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
        size_t count = suite_count(suite, order[i]);
        const char *name = order[i] == BENCHMARK_PASS         ? "passed"
                           : order[i] == BENCHMARK_REGRESSION ? "regressed"
                                                              : benchmark_verdict_names[order[i]];

        if (count)
            tally = arena_join(arena, tally, ", ", arena_printf(arena, "%zu %s", count, name));
    }
    return tally ? tally : "no benchmarks";
}

static const char *update_tally_of(struct arena *arena, const struct suite_result *suite)
{
    size_t failed = suite_count(suite, BENCHMARK_FAILED);
    size_t removed = suite_count(suite, BENCHMARK_REMOVED);
    size_t written = 0;

    VEC_FOR (benchmark, &suite->benchmarks)
        written += benchmark->checked.is_updated && benchmark->has_result;
    return arena_printf(arena, "%zu written, %zu left alone, %zu dropped, %zu failed", written,
                        suite->benchmarks.count - written - removed - failed, removed, failed);
}

/* Returns "regression: 1 regressed, 48 passed". */
static const char *verdict_text(struct arena *arena, const struct suite_result *suite)
{
    const char *word = benchmark_verdict_names[suite->verdict];

    if (suite->is_updated)
        return arena_join(arena, suite->verdict == BENCHMARK_PASS ? "updated" : word, ": ",
                          update_tally_of(arena, suite));
    if (suite->verdict == BENCHMARK_FAILED && suite_compared_nothing(suite))
        word = "failed, as no benchmark is both in the suite and in the baseline";
    else if (suite->verdict == BENCHMARK_FAILED && !suite_count(suite, BENCHMARK_FAILED))
        word = "failed, as --strict allows no new or removed benchmark";
    return arena_join(arena, word, ": ", tally_of(arena, suite));
}

/* Prints the command that updates the benchmarks with either verdict, so that it can be pasted. */
static void print_update_command(struct report_buffer *out, const struct suite_result *suite,
                                 enum benchmark_verdict first, enum benchmark_verdict second,
                                 const char *purpose)
{
    string_vec names = {0};

    VEC_FOR (benchmark, &suite->benchmarks) {
        if (benchmark->verdict != first && benchmark->verdict != second)
            continue;
        VEC_ADD(out->arena, &names, benchmark->name);
    }
    if (!names.count || !suite->update_command || suite->is_updated)
        return;

    const char *command =
        arena_join(out->arena, suite->update_command, " ", escape_command(out->arena, &names));
    report_wrap(out, STYLE_PLAIN, "  ", purpose);
    /* Four spaces make a block of code in Markdown, in which nothing is markup. */
    fprintf(out->stream, "    %s\n\n", escape_for_terminal(out->arena, command));
}

static void print_advice(struct report_buffer *out, const struct suite_result *suite)
{
    print_update_command(out, suite, BENCHMARK_REGRESSION, BENCHMARK_REGRESSION,
                         "If the rise is meant, accept it with:");
    print_update_command(out, suite, BENCHMARK_IMPROVED, BENCHMARK_IMPROVED,
                         "Lock in the improvement with:");
    print_update_command(out, suite, BENCHMARK_NEW, BENCHMARK_REMOVED,
                         "Bring the baseline into line with the suite with:");
}

static void print_text(struct report_buffer *out, const struct suite_result *suite)
{
    struct arena *arena = out->arena;
    string_vec notes = shared_remarks(arena, suite, false);
    string_vec warnings = shared_remarks(arena, suite, true);

    report_heading(
        out, suite->suite && suite->baseline
                 ? arena_printf(arena, "Check of %s against %s", suite->suite, suite->baseline)
                 : "The baseline of a suite");
    print_table(out, suite, 0, ARRAY_SIZE(order));
    print_details(out, suite, SIZE_MAX);
    print_advice(out, suite);
    report_put(out, STYLE_PLAIN, "  ");
    report_line(out, styles[suite->verdict], verdict_text(arena, suite));
    report_remarks(out, &notes, &warnings);
}

static void print_markdown(struct report_buffer *out, const struct suite_result *suite)
{
    struct arena *arena = out->arena;
    string_vec notes = shared_remarks(arena, suite, false);
    string_vec warnings = shared_remarks(arena, suite, true);
    size_t passed = suite_count(suite, BENCHMARK_PASS);

    report_heading(out, arena_join(arena, "hwcount", " ", verdict_text(arena, suite)));
    print_table(out, suite, 0, ARRAY_SIZE(order) - 1);
    print_details(out, suite, CAUSES_IN_MARKDOWN);
    print_advice(out, suite);
    report_remarks(out, &notes, &warnings);
    if (!passed)
        return;
    fprintf(out->stream, "<details><summary>%zu passed</summary>\n\n", passed);
    print_table(out, suite, ARRAY_SIZE(order) - 1, ARRAY_SIZE(order));
    fputs("</details>\n", out->stream);
}

static void begin_csv_row(struct report_buffer *out, const struct benchmark *benchmark)
{
    csv_begin(out, "suite");
    csv_text(out, benchmark->name);
    csv_text(out, benchmark_verdict_names[benchmark->verdict]);
    csv_text(out, benchmark->reason);
}

static void print_csv(struct report_buffer *out, const struct suite_result *suite)
{
    string_vec notes = shared_remarks(out->arena, suite, false);
    string_vec warnings = shared_remarks(out->arena, suite, true);

    print_remarks(out, &notes, &warnings);
    csv_begin(out, "kind,benchmark,benchmark_verdict,reason," CHECK_COLUMNS);
    csv_end(out);
    VEC_FOR (benchmark, &suite->benchmarks) {
        const struct check_result *checked = &benchmark->checked;

        VEC_FOR (c, &checked->comparisons) {
            begin_csv_row(out, benchmark);
            check_csv_cells(out, &checked->result, c);
            csv_end(out);
        }
        for (size_t i = 0; i < checked->result.counts.values.count && !checked->comparisons.count;
             i++) {
            begin_csv_row(out, benchmark);
            check_csv_new_cells(out, &checked->result.counts.values.items[i]);
            csv_end(out);
        }
        if (!benchmark->has_result) {
            begin_csv_row(out, benchmark);
            check_csv_new_cells(out, &(struct value){.status = STATUS_UNAVAILABLE});
            csv_end(out);
        }
    }
}

void suite_report(struct report_buffer *out, enum report_format format,
                  const struct suite_result *suite)
{
    if (format == FORMAT_JSON)
        document_print(out, suite_document(out->arena, suite), false);
    else if (format == FORMAT_CSV)
        print_csv(out, suite);
    else if (format == FORMAT_MARKDOWN)
        print_markdown(out, suite);
    else
        print_text(out, suite);
}

void suite_summary(struct report_buffer *out, const struct suite_result *suite)
{
    report_wrap(out, styles[suite->verdict], "hwcount: ", verdict_text(out->arena, suite));
    VEC_FOR (benchmark, &suite->benchmarks) {
        if (benchmark->verdict == BENCHMARK_FAILED)
            print_failure(out, benchmark);
        else if (!suite->is_updated)
            check_print_reasons(out, &benchmark->checked,
                                arena_printf(out->arena, "  %s: ", benchmark->name));
    }
}
