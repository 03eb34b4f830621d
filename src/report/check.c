#include "report/check.h"

#include <string.h>

#include "analyze/conditions.h"
#include "analyze/repeatable.h"
#include "format/csv.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/print_error.h"
#include "report/comparison.h"
#include "report/stat.h"
#include "report/value_text.h"
#include "saved/value.h"
#include "symbols/demangle.h"

enum { CAUSES_SHOWN = 5 };

static void print_comparisons(struct report_buffer *out, const struct check_result *checked)
{
    static const char *const headings[] = {"benchmark",    "event", "baseline", "now", "ratio",
                                           "95% interval", "limit", "verdict",  NULL};
    struct arena *arena = out->arena;
    bool are_benchmarks = checked->result.counts.are_benchmarks;
    struct table table = {.out = out, .columns = are_benchmarks ? "llrrrlrll" : "lrrrlrll"};

    table_add_headings(&table, headings + !are_benchmarks);
    VEC_FOR (c, &checked->comparisons) {
        struct value value = result_value(&checked->result, c->region, c->event);

        if (are_benchmarks)
            table_add(&table, STYLE_BOLD, c->region);
        table_add(&table, are_benchmarks ? STYLE_PLAIN : STYLE_BOLD,
                  are_benchmarks ? c->event : comparison_label(arena, c->event, c->region));
        table_add(&table, STYLE_PLAIN, number_text_with_unit(arena, c->before, c->unit));
        table_add(&table, STYLE_PLAIN, number_text_with_unit(arena, c->after, c->unit));
        comparison_cells(&table, c);
        table_add(&table, STYLE_PLAIN, comparison_limit_text(arena, c));
        if (c->is_only_shown)
            table_add(&table, STYLE_DIM, NOT_JUDGED);
        else
            table_add(&table, check_verdict_styles[c->check], check_verdict_names[c->check]);
        table_add(&table, STYLE_WARNING, value_marks(out, &value, true));
    }
    table_print(&table);
}

/* A first baseline has nothing to be compared with, so its values are shown alone. */
static void print_values(struct report_buffer *out, const struct result *result)
{
    struct table table = {.out = out, .columns = "lrrl"};

    table_add_headings(&table, (const char *[]){"event", "now", "std. dev.", NULL});
    VEC_FOR (value, &result->counts.values) {
        table_add(&table, STYLE_BOLD, value->name);
        table_add(&table, STYLE_PLAIN,
                  value->reason.cause
                      ? "not counted"
                      : number_text_with_unit(out->arena, value->number, value->unit));
        table_add(&table, STYLE_DIM, value_deviation(out->arena, value));
        table_add(&table, STYLE_WARNING, value_marks(out, value, true));
    }
    table_print(&table);
}

static const char *explanation_of(struct arena *arena, const struct check_result *checked)
{
    const char *text = NULL;

    VEC_FOR (sentence, &checked->explanation)
        text = arena_join(arena, text, " ", *sentence);
    return text;
}

void check_print_causes(struct report_buffer *out, const struct check_result *checked,
                        const char *lead)
{
    change_vec causes = {0};

    if (checked->explanation.count) {
        report_wrap(out, STYLE_PLAIN, lead, explanation_of(out->arena, checked));
        report_blank(out);
    }
    if (!checked->causes.count)
        return;
    VEC_FOR (cause, &checked->causes)
        VEC_ADD(out->arena, &causes, *cause);
    VEC_FOR (cause, &causes)
        cause->name = name_abbreviated_if_long(out->arena, cause->name);
    report_wrap(out, STYLE_BOLD, lead,
                arena_printf(out->arena, "the functions whose own %s moved most",
                             checked->causes.items[0].event));
    changes_print(out, &causes, CAUSES_SHOWN, (const char *[]){"function", "baseline", "now"});
}

/* Each sentence of a framework's explanation begins with the name of its benchmark. */
static void print_benchmark_causes(struct report_buffer *out, const struct check_result *checked)
{
    VEC_FOR (row, &checked->result.counts.regions) {
        const char *lead = arena_printf(out->arena, "%s: ", row->name);
        struct check_result own = {0};

        VEC_FOR (sentence, &checked->explanation)
            if (strncmp(*sentence, lead, strlen(lead)) == 0)
                VEC_ADD(out->arena, &own.explanation, *sentence + strlen(lead));
        VEC_FOR (cause, &checked->causes)
            if (texts_equal(cause->region, row->name))
                VEC_ADD(out->arena, &own.causes, *cause);
        check_print_causes(out, &own, arena_printf(out->arena, "  %s", lead));
    }
}

static const char *verdict_meaning(struct arena *arena, const struct check_result *checked)
{
    if (checked->is_updated)
        return arena_printf(arena, "%s now holds this result", checked->baseline);
    if (checked->verdict == CHECK_REGRESSION)
        return "something rose by more than its limit";
    if (checked->verdict == CHECK_INCONCLUSIVE && result_is_simulated(&checked->result))
        return "too noisy to tell; use more runs (-r), here and for the baseline, or a wider limit";
    if (checked->verdict == CHECK_INCONCLUSIVE)
        return "too noisy to tell; use more runs (-r), a wider limit, or --simulate";
    if (comparisons_have_improved(&checked->comparisons))
        return "nothing rose by more than its limit, and something fell; lock that in with "
               "--update";
    return "nothing rose by more than its limit";
}

static const char *verdict_word(const struct check_result *checked)
{
    return checked->is_updated ? "updated" : check_verdict_names[checked->verdict];
}

static void print_for_people(struct report_buffer *out, const struct check_result *checked)
{
    struct arena *arena = out->arena;
    const struct result *result = &checked->result;

    report_heading(out, arena_printf(arena, "Check of %s against %s, in %u run%s",
                                     escape_command(arena, &result->run.command), checked->baseline,
                                     result->runs, result->runs == 1 ? "" : "s"));
    if (checked->comparisons.count)
        print_comparisons(out, checked);
    else if (result->counts.are_benchmarks)
        stat_text_breakdowns(out, &result->counts);
    else
        print_values(out, result);
    report_footnotes(out);
    report_blank(out);
    if (result->counts.are_benchmarks)
        print_benchmark_causes(out, checked);
    else
        check_print_causes(out, checked, checked->verdict == CHECK_PASS ? "  " : "  causes: ");
    report_wrap(out, check_verdict_styles[checked->verdict],
                arena_printf(arena, "  %s: ", verdict_word(checked)),
                verdict_meaning(arena, checked));
    report_remarks(out, &result->run.notes, &result->run.warnings);
}

void check_print_reasons(struct report_buffer *out, const struct check_result *checked,
                         const char *lead)
{
    VEC_FOR (c, &checked->comparisons)
        if (c->check != CHECK_PASS)
            report_wrap(out, STYLE_PLAIN, lead, comparison_sentence(out->arena, c));
    if (checked->explanation.count)
        report_wrap(out, STYLE_PLAIN, lead, explanation_of(out->arena, checked));
    if (checked->causes.count && !checked->explanation.count)
        report_wrap(
            out, STYLE_PLAIN, lead,
            arena_printf(out->arena, "the function that moved most is %s",
                         name_abbreviated_if_long(out->arena, checked->causes.items[0].name)));
}

void check_summary(struct report_buffer *out, const struct check_result *checked)
{
    report_wrap(out, check_verdict_styles[checked->verdict],
                arena_printf(out->arena, "hwcount: %s: ", verdict_word(checked)),
                verdict_meaning(out->arena, checked));
    if (!checked->is_updated)
        check_print_reasons(out, checked, "  ");
}

void check_csv_cells(struct report_buffer *out, const struct result *result,
                     const struct comparison *c)
{
    struct value value = result_value(result, c->region, c->event);

    csv_text(out, c->event);
    csv_number(out, true, c->after);
    csv_text(out, c->unit);
    csv_number(out, true, c->before);
    comparison_csv(out, c);
    csv_real(out, c->is_judged, c->threshold);
    csv_text(out, check_verdict_names[c->check]);
    csv_text(out, c->region);
    value_csv(out, "status,source,scope", &value);
}

void check_csv_new_cells(struct report_buffer *out, const struct value *value)
{
    enum { CELLS_FROM_BASELINE_TO_REGION = 8 };

    value_csv(out, "name,value,unit", value);
    for (int i = 0; i < CELLS_FROM_BASELINE_TO_REGION; i++)
        csv_text(out, NULL);
    value_csv(out, "status,source,scope", value);
}

static void print_csv(struct report_buffer *out, const struct check_result *checked)
{
    string_vec notes = result_all_notes(out->arena, &checked->result);

    print_remarks(out, &notes, &checked->result.run.warnings);
    csv_begin(out, "kind," CHECK_COLUMNS);
    csv_end(out);
    VEC_FOR (c, &checked->comparisons) {
        csv_begin(out, "check");
        check_csv_cells(out, &checked->result, c);
        csv_end(out);
    }
}

void check_report(struct report_buffer *out, enum report_format format,
                  const struct check_result *checked)
{
    if (format == FORMAT_JSON)
        document_print(out, check_document(out->arena, checked), false);
    else if (format == FORMAT_CSV)
        print_csv(out, checked);
    else
        print_for_people(out, checked);
}
