#include <string.h>

#include "format/escape.h"
#include "format/table.h"
#include "report/stat.h"
#include "report/topdown.h"
#include "report/value_text.h"
#include "result/trend.h"
#include "sys/clock.h"

static void add_parts(struct table *table, const struct value *value)
{
    struct arena *arena = table->out->arena;

    VEC_FOR (part, &value->parts) {
        struct number_text shown = number_text_in_unit(arena, part->number, value->unit);

        if (part->status == STATUS_UNAVAILABLE)
            continue;
        table_add(table, STYLE_DIM, shown.digits);
        table_add(table, STYLE_DIM, shown.unit);
        table_add(table, STYLE_DIM, arena_printf(arena, "  on %s", part->pmu));
        for (int i = 0; i < 3; i++)
            table_add(table, STYLE_PLAIN, NULL);
        table_add(table, STYLE_DIM, part->status == STATUS_SCALED ? "scaled" : NULL);
    }
}

static void print_totals(struct report_buffer *out, const struct result *result)
{
    struct table table = {.out = out, .columns = "rLlrLll"};
    const value_vec *values = &result->counts.values;

    for (size_t i = 0; i < values->count; i++) {
        const struct value *value = &values->items[i];
        struct number_text shown = value_number_text(out->arena, value);
        struct number_text comment =
            value_comment(out->arena, value, result->run.times[TIME_ELAPSED] - result->delay_ns);
        bool has_sparkline = result->trends && out->terminal.is_terminal && !value->reason.cause;

        if (topdown_text_shows(result, value))
            continue;
        if (out->terminal.is_markdown && !table.cells.count)
            table_add_headings(&table,
                               (const char *[]){"value", NULL, "event", NULL, NULL, NULL, NULL});
        table_add(&table, value->reason.cause ? STYLE_WARNING : STYLE_BOLD, shown.digits);
        table_add(&table, STYLE_PLAIN, shown.unit);
        table_add(&table, STYLE_PLAIN, value_shown_name(value));
        table_add(&table, STYLE_DIM, comment.digits);
        table_add(&table, STYLE_DIM, comment.unit);
        table_add(&table, STYLE_GOOD,
                  has_sparkline ? value_sparkline(out->arena, &result->trends[i]) : NULL);
        table_add(&table, STYLE_WARNING, value_marks(out, value, true));
        add_parts(&table, value);
    }
    table_print(&table);
}

static void add_spread(struct table *table, const struct value *value)
{
    struct arena *arena = table->out->arena;

    if (value->samples.count < 2)
        return;

    struct spread spread = spread_of(&value->samples);
    const struct number numbers[] = {number_of_real(spread.interval.low),
                                     number_of_real(spread.interval.high), spread.min,
                                     median_of(arena, &value->samples), spread.max};
    table_add(table, STYLE_PLAIN, value_shown_name(value));
    table_add(table, STYLE_PLAIN, value_deviation(arena, value));
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        table_add(table, STYLE_PLAIN, number_text_with_unit(arena, numbers[i], value->unit));
}

static void print_spreads(struct report_buffer *out, const struct result *result)
{
    struct table table = {.out = out, .columns = "lrrrrrr"};

    if (result->runs < 2)
        return;
    table_add_headings(&table, (const char *[]){NULL, "std. dev.", "95% interval from", "to", "min",
                                                "median", "max"});
    VEC_FOR (value, &result->counts.values)
        add_spread(&table, value);
    for (enum time time = 0; time < TIME_PEAK_MEMORY; time++) {
        struct value value = result_time(result, time);

        add_spread(&table, &value);
    }
    report_blank(out);
    table_print(&table);
}

static void print_heading(struct report_buffer *out, const struct result *result)
{
    struct arena *arena = out->arena;
    const char *command = escape_command(arena, &result->run.command);
    const char *text =
        arena_printf(arena, "Counts for %s", result->run.subject ? result->run.subject : command);

    if (result->run.subject && result->run.command.count)
        text = arena_join(arena, text, ", during ", command);
    if (result->delay_ns)
        text = arena_printf(arena, "%s, from %s on", text,
                            number_text_duration(arena, (double)result->delay_ns));
    if (result->run.framework)
        text = arena_printf(arena, "%s, for one iteration of each benchmark", text);
    if (result->run.is_per_call)
        text = arena_printf(arena, "%s, for one call", text);
    if (result->passes)
        text = arena_printf(arena, "%s, in %u pass%s", text, result->passes,
                            result->passes > 1 ? "es" : "");
    if (result->runs > 1)
        text = arena_printf(arena, "%s: means of %u runs", text, result->runs);
    report_heading(out, text);
}

static bool has_modelled(const value_vec *values)
{
    VEC_FOR (value, values)
        if (value->source == SOURCE_MODELLED)
            return true;
    return false;
}

void stat_text_exit(struct report_buffer *out, struct exit_info exit)
{
    struct arena *arena = out->arena;

    if (exit.timed_out)
        report_line(out, STYLE_BAD, "  --timeout ended the command");
    else if (exit.signal)
        report_line(
            out, STYLE_BAD,
            arena_printf(arena, "  killed by signal %d (%s)", exit.signal, strsignal(exit.signal)));
    else if (exit.code)
        report_line(out, STYLE_BAD, arena_printf(arena, "  exited with status %d", exit.code));
}

static void print_times(struct report_buffer *out, const struct result *result)
{
    struct arena *arena = out->arena;
    const int64_t *times = result->run.times;
    const char *line = arena_printf(arena, "  %s elapsed",
                                    number_text_duration(arena, (double)times[TIME_ELAPSED]));

    if (result->run.has_resources)
        line = arena_printf(arena, "%s, %s user, %s system, %s peak memory", line,
                            number_text_duration(arena, (double)times[TIME_USER]),
                            number_text_duration(arena, (double)times[TIME_SYSTEM]),
                            number_text_bytes(arena, (double)times[TIME_PEAK_MEMORY]));
    if (result->passes > 1)
        line = arena_printf(arena, "%s (pass 1)", line);
    report_blank(out);
    report_line(out, STYLE_PLAIN,
                result->run.has_elapsed ? line : "  No times: they would be the simulator's.");
    if (result->run.cache_model && has_modelled(&result->counts.values))
        report_line(out, STYLE_PLAIN,
                    arena_printf(arena, "  Cache model: %s", result->run.cache_model));
    VEC_FOR (function, &result->run.inside)
        report_line(out, STYLE_PLAIN,
                    arena_printf(arena, "  Calls of %s: %s", function->name,
                                 number_text_grouped(arena, number_of_count(function->calls))));
    stat_text_exit(out, result->run.exit);
}

void stat_text(struct report_buffer *out, const struct result *result)
{
    print_heading(out, result);
    print_totals(out, result);
    topdown_text(out, result);
    print_spreads(out, result);
    stat_text_breakdowns(out, &result->counts);
    print_times(out, result);
    report_footnotes(out);
    VEC_FOR (guide, &result->guides) {
        report_blank(out);
        report_wrap(out, STYLE_BOLD, arena_printf(out->arena, "  %s: ", guide->name), guide->text);
    }
    report_remarks(out, &result->run.notes, &result->run.warnings);
}

/* Ticks cannot be measured beforehand, so their columns have fixed widths. */
static void add_tick_lines(struct table *table, const struct tick *tick, const char *label,
                           const value_vec *values)
{
    struct arena *arena = table->out->arena;

    VEC_FOR (value, values) {
        struct number_text shown = value_number_text(arena, value);

        table_add(table, STYLE_DIM, arena_printf(arena, "%8.3f s", (double)tick->time_ns / SECOND));
        table_add(table, STYLE_PLAIN, label);
        table_add(table, STYLE_BOLD, arena_printf(arena, "%17s", shown.digits));
        table_add(table, STYLE_PLAIN, shown.unit);
        table_add(table, STYLE_PLAIN, value_shown_name(value));
        table_add(table, STYLE_WARNING, value_marks(table->out, value, false));
    }
}

void stat_text_tick(struct report_buffer *out, const struct tick *tick)
{
    struct table table = {.out = out, .columns = "rlrLll"};
    const struct counts *counts = &tick->counts;

    if (out->terminal.is_markdown) {
        report_blank(out);
        table_add_headings(&table, (const char *[]){"time", NULL, "value", NULL, "event", NULL});
    }
    add_tick_lines(&table, tick, counts->rows.count ? "total" : NULL, &counts->values);
    VEC_FOR (row, &counts->rows) {
        const char *name = row->name ? row->name : "";

        add_tick_lines(&table, tick,
                       counts->has_cpus ? arena_printf(out->arena, "CPU %ld", row->id)
                                        : arena_printf(out->arena, "%ld %s", row->id, name),
                       &row->values);
    }
    table_print(&table);
}

void stat_text_failures(struct report_buffer *out, const value_vec *values, bool is_strict)
{
    struct table table = {.out = out, .columns = "ll"};

    VEC_FOR (value, values) {
        const char *failure =
            is_strict ? value_strict_failure(out->arena, value) : value->reason.cause;

        if (!failure)
            continue;
        table_add(&table, STYLE_PLAIN, value_shown_name(value));
        table_add(&table, STYLE_WARNING,
                  value->reason.cause ? value_marks(out, value, true) : report_note(out, failure));
    }
    table_print(&table);
    report_footnotes(out);
}
