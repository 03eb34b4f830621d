/* The tables of threads, CPUs and regions in a text report. */
#include <string.h>
#include <sys/param.h>

#include "format/table.h"
#include "regions/tree.h"
#include "report/region_label.h"
#include "report/stat.h"
#include "report/value_text.h"

/* The events that are shown side by side. */
struct span {
    size_t first, end;
};

static const char *row_cell(struct report_buffer *out, const struct value *value)
{
    struct number_text shown = value_number_text(out->arena, value);

    if (value->reason.cause)
        return arena_join(out->arena, "null", " ",
                          report_note(out, reason_text(out->arena, value->reason)));
    if (value->status == STATUS_SCALED)
        return arena_join(out->arena, shown.digits, " ",
                          report_note(out, "scaled: an estimate from part of the time"));
    return shown.digits;
}

static void add_headings(struct table *table, const char *first, const char *second,
                         const value_vec *totals, struct span span)
{
    struct arena *arena = table->out->arena;

    table_add(table, STYLE_BOLD, first);
    table_add(table, STYLE_BOLD, second);
    for (size_t i = span.first; i < span.end; i++) {
        const struct value *total = &totals->items[i];
        const char *unit = number_text_in_unit(arena, total->number, total->unit).unit;

        table->columns = arena_join(arena, table->columns, "", "r");
        table_add(table, STYLE_BOLD,
                  unit ? arena_printf(arena, "%s (%s)", total->name, unit) : total->name);
    }
}

static void add_row(struct table *table, const char *first, const char *second,
                    const struct row *row, struct span span)
{
    table_add(table, STYLE_PLAIN, first);
    table_add(table, STYLE_PLAIN, second);
    for (size_t i = span.first; i < span.end && i < row->values.count; i++)
        table_add(table, STYLE_PLAIN, row_cell(table->out, &row->values.items[i]));
}

static void print_rows(struct report_buffer *out, const struct counts *counts, struct span span)
{
    struct table table = {.out = out, .columns = "rl"};

    add_headings(&table, counts->has_cpus ? "CPU" : "tid", counts->has_cpus ? NULL : "thread",
                 &counts->values, span);
    VEC_FOR (row, &counts->rows)
        add_row(&table, row->id < 0 ? "-" : arena_printf(out->arena, "%ld", row->id), row->name,
                row, span);
    report_blank(out);
    table_print(&table);
}

static void print_regions(struct report_buffer *out, const struct counts *counts, struct span span)
{
    struct arena *arena = out->arena;
    struct table table = {.out = out, .columns = "lr"};
    VEC(struct region_link) links = {0};

    VEC_FOR (region, &counts->regions)
        VEC_ADD(arena, &links, (struct region_link){region->name, region->parent});

    tree_row_vec tree = region_tree(arena, links.items, links.count);
    if (counts->are_benchmarks)
        add_headings(&table, "benchmark", "iterations", &counts->values, span);
    else
        add_headings(&table, "region", "calls", &counts->values, span);
    VEC_FOR (node, &tree) {
        const struct row *region = &counts->regions.items[node->index];

        add_row(&table, region_label(out, node->depth, region->name),
                number_text_grouped(arena, number_of_count(region->calls)), region, span);
        for (size_t i = 0; i < region->thread_count; i++) {
            const struct row *thread = &region->threads[i];
            const char *label =
                arena_printf(arena, "%ld %s", thread->id, thread->name ? thread->name : "");

            add_row(&table, region_label(out, node->depth + 1, label),
                    number_text_grouped(arena, number_of_count(thread->calls)), thread, span);
        }
    }
    report_blank(out);
    table_print(&table);
}

/* Returns as many events, from `first` on, as fit the terminal's width. */
static struct span span_from(const struct report_buffer *out, const value_vec *totals, size_t first)
{
    enum { LABEL_WIDTH = 26, FIGURE_WIDTH = 13 };
    struct span span = {first, first};

    for (size_t used = LABEL_WIDTH; span.end < totals->count; span.end++) {
        used += MAX(strlen(totals->items[span.end].name), FIGURE_WIDTH) + 2;
        if (span.end > first && used > out->terminal.width)
            break;
    }
    return span;
}

static void print_spans(struct report_buffer *out, const struct counts *counts,
                        void (*print)(struct report_buffer *, const struct counts *, struct span))
{
    for (struct span span = {0}; span.end < counts->values.count;) {
        span = span_from(out, &counts->values, span.end);
        print(out, counts, span);
    }
}

void stat_text_breakdowns(struct report_buffer *out, const struct counts *counts)
{
    if (counts->rows.count)
        print_spans(out, counts, print_rows);
    if (counts->regions.count)
        print_spans(out, counts, print_regions);
}
