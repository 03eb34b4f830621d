#include <string.h>
#include <sys/param.h>

#include "report/escape.h"
#include "report/stat.h"
#include "report/table.h"
#include "report/value_text.h"
#include "result/trend.h"
#include "sys/clock.h"

static void add_parts(struct table *table, const struct value *value)
{
    struct arena *arena = table->page->arena;

    VEC_FOR (part, &value->parts) {
        struct figure figure = figure_in_unit(arena, part->number, value->unit);

        table_add(table, STYLE_DIM, figure.digits);
        table_add(table, STYLE_DIM, figure.unit);
        table_add(table, STYLE_DIM, arena_printf(arena, "  on %s", part->pmu));
        for (int i = 0; i < 3; i++)
            table_add(table, STYLE_PLAIN, NULL);
        table_add(table, STYLE_DIM, part->status == STATUS_SCALED ? "scaled" : NULL);
    }
}

static void print_totals(struct page *page, const struct result *result)
{
    struct table table = {.page = page, .columns = "rLlrLll"};
    const value_vec *values = &result->counts.values;

    for (size_t i = 0; i < values->count; i++) {
        const struct value *value = &values->items[i];
        struct figure figure = value_figure(page->arena, value);
        struct figure comment =
            value_comment(page->arena, value, result->elapsed_ns - result->delay_ns);
        bool has_sparkline = result->trends && page->look.is_terminal && !value->cause;

        table_add(&table, value->cause ? STYLE_WARNING : STYLE_BOLD, figure.digits);
        table_add(&table, STYLE_PLAIN, figure.unit);
        table_add(&table, STYLE_PLAIN, value->name);
        table_add(&table, STYLE_DIM, comment.digits);
        table_add(&table, STYLE_DIM, comment.unit);
        table_add(&table, STYLE_GOOD,
                  has_sparkline ? value_sparkline(page->arena, &result->trends[i]) : NULL);
        table_add(&table, STYLE_WARNING, value_marks(page, value, true));
        add_parts(&table, value);
    }
    table_print(&table);
}

static const char *row_cell(struct page *page, const struct value *value)
{
    struct figure figure = value_figure(page->arena, value);

    if (value->cause)
        return arena_join(page->arena, "null", " ", page_note(page, value->cause));
    if (value->status == STATUS_SCALED)
        return arena_join(page->arena, figure.digits, " ",
                          page_note(page, "scaled: an estimate from part of the time"));
    return figure.digits;
}

static void print_row_table(struct page *page, const struct counts *counts, size_t first,
                            size_t end)
{
    struct arena *arena = page->arena;
    struct table table = {.page = page, .columns = "rl"};

    table_add(&table, STYLE_BOLD, counts->has_cpus ? "CPU" : "tid");
    table_add(&table, STYLE_BOLD, counts->has_cpus ? NULL : "thread");
    for (size_t i = first; i < end; i++) {
        const struct value *total = &counts->values.items[i];
        const char *unit = figure_in_unit(arena, total->number, total->unit).unit;

        table.columns = arena_join(arena, table.columns, "", "r");
        table_add(&table, STYLE_BOLD,
                  unit ? arena_printf(arena, "%s (%s)", total->name, unit) : total->name);
    }
    VEC_FOR (row, &counts->rows) {
        table_add(&table, STYLE_PLAIN, row->id < 0 ? "-" : arena_printf(arena, "%ld", row->id));
        table_add(&table, STYLE_PLAIN, row->name);
        for (size_t i = first; i < end && i < row->values.count; i++)
            table_add(&table, STYLE_PLAIN, row_cell(page, &row->values.items[i]));
    }
    page_blank(page);
    table_print(&table);
}

/* As many events side by side as fit the page, then the next few. */
static void print_rows(struct page *page, const struct counts *counts)
{
    enum { LABEL_WIDTH = 26, FIGURE_WIDTH = 13 };
    size_t used = LABEL_WIDTH;
    size_t first = 0;

    for (size_t i = 0; i < counts->values.count && counts->rows.count; i++) {
        size_t width = MAX(strlen(counts->values.items[i].name), FIGURE_WIDTH) + 2;

        if (i > first && used + width > page->look.width) {
            print_row_table(page, counts, first, i);
            first = i;
            used = LABEL_WIDTH;
        }
        used += width;
    }
    if (counts->rows.count)
        print_row_table(page, counts, first, counts->values.count);
}

static void print_heading(struct page *page, const struct result *result)
{
    struct arena *arena = page->arena;
    const char *command = escape_command(arena, &result->command);

    page_blank(page);
    page_put(page, STYLE_PLAIN, "Counts for ");
    page_put(page, STYLE_BOLD, result->subject ? result->subject : command);
    if (result->subject && result->command.count)
        page_put(page, STYLE_PLAIN, arena_printf(arena, ", during %s", command));
    if (result->delay_ns)
        page_put(
            page, STYLE_PLAIN,
            arena_printf(arena, ", from %s on", figure_duration(arena, (double)result->delay_ns)));
    if (result->passes)
        page_put(
            page, STYLE_PLAIN,
            arena_printf(arena, ", in %u pass%s", result->passes, result->passes > 1 ? "es" : ""));
    page_blank(page);
    page_blank(page);
}

static bool has_modelled(const value_vec *values)
{
    VEC_FOR (value, values)
        if (value->source == SOURCE_MODELLED)
            return true;
    return false;
}

static void print_times(struct page *page, const struct result *result)
{
    struct arena *arena = page->arena;
    const struct resources *used = &result->resources;
    const char *line =
        arena_printf(arena, "  %s elapsed", figure_duration(arena, (double)result->elapsed_ns));

    if (result->has_resources)
        line = arena_printf(arena, "%s, %s user, %s system, %s peak memory", line,
                            figure_duration(arena, (double)used->user_ns),
                            figure_duration(arena, (double)used->system_ns),
                            figure_bytes(arena, (double)used->max_rss_bytes));
    page_blank(page);
    if (result->has_elapsed)
        page_line(page, STYLE_PLAIN,
                  result->passes > 1 ? arena_printf(arena, "%s (pass 1)", line) : line);
    else
        page_line(page, STYLE_PLAIN, "  No times: they would be the simulator's.");
    if (has_modelled(&result->counts.values))
        page_line(page, STYLE_PLAIN, arena_printf(arena, "  Cache model: %s", result->cache_model));
    if (result->timed_out)
        page_line(page, STYLE_BAD, "  --timeout ended the command");
    else if (result->exit_signal)
        page_line(page, STYLE_BAD,
                  arena_printf(arena, "  killed by signal %d (%s)", result->exit_signal,
                               strsignal(result->exit_signal)));
    else if (result->exit_code)
        page_line(page, STYLE_BAD,
                  arena_printf(arena, "  exited with status %d", result->exit_code));
}

void stat_text(struct page *page, const struct result *result)
{
    print_heading(page, result);
    print_totals(page, result);
    print_rows(page, &result->counts);
    print_times(page, result);
    page_footnotes(page);
    VEC_FOR (guide, &result->guides) {
        page_blank(page);
        page_wrap(page, STYLE_BOLD, arena_printf(page->arena, "  %s: ", guide->name), guide->text);
    }
    if (result->notes.count || result->warnings.count)
        page_blank(page);
    VEC_FOR (note, &result->notes)
        page_wrap(page, STYLE_PLAIN, "  ", *note);
    page_warnings(page, &result->warnings);
}

/* Ticks cannot be measured beforehand, so their columns have fixed widths. */
static void add_tick_lines(struct table *table, const struct tick *tick, const char *label,
                           const value_vec *values)
{
    struct arena *arena = table->page->arena;

    VEC_FOR (value, values) {
        struct figure figure = value_figure(arena, value);

        table_add(table, STYLE_DIM, arena_printf(arena, "%8.3f s", (double)tick->time_ns / SECOND));
        table_add(table, STYLE_PLAIN, label);
        table_add(table, STYLE_BOLD, arena_printf(arena, "%17s", figure.digits));
        table_add(table, STYLE_PLAIN, figure.unit);
        table_add(table, STYLE_PLAIN, value->name);
        table_add(table, STYLE_WARNING, value_marks(table->page, value, false));
    }
}

void stat_text_tick(struct page *page, const struct tick *tick)
{
    struct table table = {.page = page, .columns = "rlrLll"};
    const struct counts *counts = &tick->counts;

    add_tick_lines(&table, tick, counts->rows.count ? "total" : NULL, &counts->values);
    VEC_FOR (row, &counts->rows)
        add_tick_lines(&table, tick,
                       counts->has_cpus ? arena_printf(page->arena, "CPU %ld", row->id)
                                        : arena_printf(page->arena, "%ld %s", row->id,
                                                       row->name ? row->name : ""),
                       &row->values);
    table_print(&table);
}

void stat_text_objections(struct page *page, const value_vec *values, bool is_strict)
{
    struct table table = {.page = page, .columns = "ll"};

    VEC_FOR (value, values) {
        const char *objection = is_strict ? value_objection(page->arena, value) : value->cause;

        if (!objection)
            continue;
        table_add(&table, STYLE_PLAIN, value->name);
        table_add(&table, STYLE_WARNING,
                  value->cause ? value_marks(page, value, true) : page_note(page, objection));
    }
    table_print(&table);
    page_footnotes(page);
}
