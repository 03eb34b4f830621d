#include "report/merged.h"

#include "format/csv.h"
#include "format/json.h"
#include "format/print_error.h"
#include "format/table.h"
#include "regions/tree.h"
#include "report/region_label.h"
#include "report/value_text.h"
#include "saved/value.h"

#define FIGURE_HEADINGS "sum", "min", "mean", "max", "max/mean", "furthest from the median"
#define FIGURE_COLUMNS "rrrrlll"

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

/* Shows the largest over the mean, with a bar for the share of it that the others would wait. */
static void add_imbalance(struct table *table, const struct merged_value *value)
{
    enum { BAR_WIDTH = 8 };
    struct arena *arena = table->out->arena;
    double mean = number_to_double(value->mean);
    double max = number_to_double(value->max);

    if (!value->has_spread || mean <= 0 || number_to_double(value->min) < 0) {
        table_add(table, STYLE_PLAIN, "-");
        return;
    }

    const char *text = arena_printf(arena, "%.2f", max / mean);
    int length = (int)(BAR_WIDTH * (1 - mean / max) + 0.5);
    for (int i = 0; i < length; i++)
        text = arena_join(arena, text, i ? "" : " ", "█");
    table_add(table, length ? STYLE_WARNING : STYLE_PLAIN, text);
}

static void add_figures(struct table *table, const struct merged_value *value, bool has_sum)
{
    struct arena *arena = table->out->arena;
    const struct value *sum = &value->sum;
    const struct number spread[] = {value->min, value->mean, value->max};

    table_add(table, STYLE_BOLD,
              sum->reason.cause || !has_sum ? "-"
                                            : number_text_with_unit(arena, sum->number, sum->unit));
    for (size_t i = 0; i < ARRAY_SIZE(spread); i++)
        table_add(table, STYLE_PLAIN,
                  value->has_spread ? number_text_with_unit(arena, spread[i], sum->unit) : "-");
    add_imbalance(table, value);
    table_add(table, STYLE_PLAIN, value->has_outlier ? outlier_text(arena, value) : NULL);
}

/* A ratio has no sum, and its marks say why. They must still say how it was obtained. */
static const char *marks_of(struct report_buffer *out, const struct merged_value *value)
{
    const char *marks = value_marks(out, &value->sum, true);
    struct value parts = value->sum;

    if (!value->has_spread || !value->sum.reason.cause)
        return marks;
    parts.reason = NO_REASON;
    return arena_join(out->arena, value_marks(out, &parts, true), " ", marks);
}

static const char *title_of(const struct merged_value *value)
{
    return value->sum.label ? value->sum.label : value->sum.name;
}

static void add_total(struct table *table, const struct merged_value *value, bool has_sum)
{
    table_add(table, STYLE_BOLD, title_of(value));
    add_figures(table, value, has_sum);
    table_add(table, STYLE_WARNING, marks_of(table->out, value));
}

static void print_regions(struct report_buffer *out, const struct merged *merged,
                          const tree_row_vec *tree, size_t event)
{
    struct arena *arena = out->arena;
    const struct merged_value *total = &merged->values.items[event];
    const char *const headings[] = {arena_printf(arena, "%s by region", title_of(total)), "calls",
                                    FIGURE_HEADINGS, NULL};
    struct table table = {.out = out, .columns = "lr" FIGURE_COLUMNS};

    table_add_headings(&table, headings);
    VEC_FOR (node, tree) {
        const struct merged_region *region = &merged->regions.items[node->index];
        const struct merged_value *value = &region->values.items[event];
        const char *marks = NULL;

        if (region->results < merged->results)
            marks = arena_printf(arena, "in %zu of %zu", region->results, merged->results);
        /* The total's row has the marks that all share. */
        if (value->sum.status != STATUS_COUNTED || !total->has_spread) {
            const char *own = marks_of(out, value);

            marks = own ? arena_join(arena, marks, ", ", own) : marks;
        }
        table_add(&table, STYLE_PLAIN, region_label(out, node->depth, region->name));
        table_add(&table, STYLE_PLAIN, number_text_grouped(arena, number_of_count(region->calls)));
        add_figures(&table, value, true);
        table_add(&table, STYLE_WARNING, marks);
    }
    report_blank(out);
    table_print(&table);
}

static void print_text(struct report_buffer *out, const struct merged *merged)
{
    static const char *const headings[] = {"event", FIGURE_HEADINGS, NULL};
    struct table table = {.out = out, .columns = "l" FIGURE_COLUMNS};
    VEC(struct region_link) links = {0};

    report_heading(out, arena_printf(out->arena, "%zu results, merged", merged->results));
    table_add_headings(&table, headings);
    VEC_FOR (value, &merged->values)
        add_total(&table, value, true);
    if (merged->elapsed.has_spread)
        add_total(&table, &merged->elapsed, false);
    table_print(&table);
    VEC_FOR (region, &merged->regions)
        VEC_ADD(out->arena, &links, (struct region_link){region->name, region->parent});

    tree_row_vec tree = region_tree(out->arena, links.items, links.count);
    for (size_t event = 0; event < merged->values.count && tree.count; event++)
        print_regions(out, merged, &tree, event);
    report_footnotes(out);
    report_remarks(out, &merged->notes, &merged->warnings);
}

static void print_csv_line(struct report_buffer *out, const char *kind, const struct merged *merged,
                           const struct merged_region *region, const struct merged_value *value)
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
    value_csv(out, "via,match", &value->sum);
    csv_count(out, true, region ? region->results : merged->results);
    csv_text(out, region ? region->name : NULL);
    csv_text(out, region ? region->parent : NULL);
    csv_count(out, region, region ? region->calls : 0);
    csv_end(out);
}

static void print_csv(struct report_buffer *out, const struct merged *merged)
{
    string_vec notes = {0};

    VEC_FOR (note, &merged->notes)
        VEC_ADD(out->arena, &notes, *note);
    VEC_FOR (value, &merged->values)
        VEC_FOR (note, &value->sum.notes)
            VEC_ADD(out->arena, &notes, arena_join(out->arena, value->sum.name, ": ", *note));
    print_remarks(out, &notes, &merged->warnings);
    csv_begin(out, "kind,name,value,unit,status,source,scope,reason,min,max,mean,outlier_rank,"
                   "outlier_host,outlier_file,via,match,results,region,parent,calls");
    csv_end(out);
    VEC_FOR (value, &merged->values)
        print_csv_line(out, "merged", merged, NULL, value);
    print_csv_line(out, "time", merged, NULL, &merged->elapsed);
    VEC_FOR (region, &merged->regions)
        VEC_FOR (value, &region->values)
            print_csv_line(out, "region", merged, region, value);
}

void merged_report(struct report_buffer *out, enum report_format format,
                   const struct merged *merged)
{
    if (format == FORMAT_JSON)
        document_print(out, merged_document(out->arena, merged), false);
    else if (format == FORMAT_CSV)
        print_csv(out, merged);
    else
        print_text(out, merged);
}
