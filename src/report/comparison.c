#include "report/comparison.h"

#include <math.h>

#include "format/csv.h"
#include "format/number_text.h"

const enum text_style check_verdict_styles[CHECK_VERDICTS] = {STYLE_GOOD, STYLE_BAD, STYLE_WARNING};

const char *comparison_label(struct arena *arena, const char *event, const char *region)
{
    return region ? arena_printf(arena, "%s in %s", event, region) : event;
}

void comparison_csv(struct report_buffer *out, const struct comparison *c)
{
    csv_real(out, c->has_ratio, c->ratio);
    csv_real(out, c->interval.is_known, c->interval.low);
    csv_real(out, c->interval.is_known, c->interval.high);
    csv_text(out, verdict_names[c->verdict]);
}

void comparison_cells(struct table *table, const struct comparison *c)
{
    struct arena *arena = table->out->arena;
    const char *interval = NULL;
    int digits = 3;

    /* With too few digits, a ratio just past the threshold would look like the threshold itself. */
    if (c->threshold < 0.005)
        digits = 5;
    else if (c->interval.high - c->interval.low < 0.002)
        digits = 4;
    if (c->interval.is_known)
        interval =
            arena_printf(arena, "%.*f to %.*f", digits, c->interval.low, digits, c->interval.high);
    else if (c->reason.cause)
        interval = report_note(table->out, reason_text(arena, c->reason));
    table_add(table, STYLE_BOLD,
              c->has_ratio ? arena_printf(arena, "%.*f", digits, c->ratio) : "-");
    table_add(table, STYLE_PLAIN, interval);
}

const char *percent_change_text(struct arena *arena, struct number before, struct number after)
{
    double base = number_to_double(before);

    if (base == 0)
        return NULL;

    double percent = 100 * (number_to_double(after) - base) / fabs(base);
    if (percent == 0)
        return "0%";
    if (fabs(percent) < 0.005)
        return percent > 0 ? "+<0.01%" : "-<0.01%";
    return arena_printf(arena, "%+.2f%%", percent);
}

const char *comparison_limit_text(struct arena *arena, const struct comparison *c)
{
    if (c->is_only_shown)
        return NULL;
    if (c->floor)
        return arena_join(arena, "+", "",
                          number_text_with_unit(arena, number_of_count(c->floor), c->unit));
    return arena_printf(arena, "+%.3g%%", 100 * c->threshold);
}

const char *comparison_sentence(struct arena *arena, const struct comparison *c)
{
    const char *change = percent_change_text(arena, c->before, c->after);

    return arena_printf(arena, "%s went from %s to %s (%s%sthe limit is %s)",
                        comparison_label(arena, c->event, c->region),
                        number_text_with_unit(arena, c->before, c->unit),
                        number_text_with_unit(arena, c->after, c->unit), change ? change : "",
                        change ? "; " : "", comparison_limit_text(arena, c));
}

static void add_change(struct table *table, const struct change *change)
{
    struct arena *arena = table->out->arena;
    /* A function lacks a figure only where it was too small to be kept in a baseline. */
    const char *unknown = change->event ? "not kept" : "not counted";
    struct number rise = {0};
    bool has_rise = change->has_before && change->has_after &&
                    number_apply('-', change->after, change->before, &rise);
    bool has_risen = number_to_double(rise) > 0;
    const char *sign = has_risen ? "+" : "";

    table_add(table, STYLE_PLAIN,
              change->has_before ? number_text_with_unit(arena, change->before, change->unit)
                                 : unknown);
    table_add(table, STYLE_PLAIN,
              change->has_after ? number_text_with_unit(arena, change->after, change->unit)
                                : unknown);
    table_add(table, has_risen ? STYLE_BAD : STYLE_GOOD,
              has_rise
                  ? arena_join(arena, sign, "", number_text_with_unit(arena, rise, change->unit))
                  : NULL);
    table_add(table, STYLE_PLAIN,
              has_rise ? percent_change_text(arena, change->before, change->after) : NULL);
    table_add(table, STYLE_BOLD, change->name);
    table_add(table, STYLE_DIM, change->file);
}

void changes_print(struct report_buffer *out, const change_vec *changes, size_t count,
                   const char *const headings[3])
{
    struct table table = {.out = out, .columns = "rrrrll"};
    bool has_files = false;

    VEC_FOR (change, changes)
        has_files |= change->file != NULL;
    table_add_headings(&table, (const char *[]){headings[1], headings[2], "change", "%",
                                                headings[0], has_files ? "file" : NULL});
    for (size_t i = 0; i < count && i < changes->count; i++)
        add_change(&table, &changes->items[i]);
    table_print(&table);
    report_blank(out);
}
