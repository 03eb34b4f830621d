#include "report/profile_columns.h"

#include <string.h>
#include <sys/param.h>

#include "format/number_text.h"
#include "report/value_text.h"
#include "result/trend.h"

struct event_columns event_columns_of(struct arena *arena, const struct profile *profile)
{
    return (struct event_columns){profile, profile_ratios(arena, profile)};
}

const char *event_columns_letters(struct arena *arena, const struct event_columns *c)
{
    size_t count = c->profile->other_events.count + c->ratios.count;
    char *letters = arena_array(arena, count + 1, 1);

    return letters ? memset(letters, 'r', count) : "";
}

/* The heap's four names would make the table too wide with their prefix. */
static const char *heading_of(const struct value *event, enum call_graph graph)
{
    bool is_of_heap =
        graph == CALLS_OF_ALLOCATIONS && strncmp(event->name, "sim-", strlen("sim-")) == 0;

    if (strcmp(event->name, BLOCKED_EVENT) == 0)
        return "blocked";
    return event->name + (is_of_heap ? strlen("sim-") : 0);
}

const char *event_columns_first_heading(const struct event_columns *c)
{
    return c->profile->other_events.count ? heading_of(&c->profile->event, c->profile->call_graph)
                                          : NULL;
}

void event_columns_add_headings(struct arena *arena, const struct event_columns *c,
                                string_vec *headings)
{
    VEC_FOR (other, &c->profile->other_events)
        VEC_ADD(arena, headings, heading_of(&other->event, other->call_graph));
    VEC_FOR (ratio, &c->ratios)
        VEC_ADD(arena, headings, ratio->label);
}

static const char *ratio_text(struct arena *arena, const struct profile_ratio *ratio,
                              const struct profile_row *row)
{
    uint64_t above = profile_row_amount(row, ratio->numerator);
    uint64_t below = profile_row_amount(row, ratio->denominator);

    if (above == NO_AMOUNT || below == NO_AMOUNT || !below)
        return NULL;
    if (*ratio->label == '%')
        return number_text_share(arena, above, below);
    return arena_printf(arena, "%.2f", ratio->factor * (double)above / (double)below);
}

void event_columns_add_cells(struct table *table, const struct event_columns *c,
                             enum text_style style, const struct profile_row *row)
{
    struct arena *arena = table->out->arena;

    for (size_t i = 1; i < profile_event_count(c->profile); i++) {
        uint64_t amount = profile_row_amount(row, i);
        const char *unit = c->profile->is_off_cpu ? c->profile->event.unit : NULL;

        table_add(table, amount ? style : STYLE_DIM,
                  amount == NO_AMOUNT
                      ? NULL
                      : number_text_with_unit(arena, number_of_count(amount), unit));
    }
    VEC_FOR (ratio, &c->ratios)
        table_add(table, style, ratio_text(arena, ratio, row));
}

bool event_columns_want_row(const struct event_columns *c, const struct profile_row *row)
{
    enum { NOTABLE_SHARE = 20 };
    /* On an idle machine, even the largest wait for a CPU is nothing beside the blocking. */
    uint64_t least = c->profile->is_off_cpu ? profile_sum(c->profile) / 100 : 0;

    for (size_t i = 1; i < profile_event_count(c->profile); i++) {
        uint64_t amount = profile_row_amount(row, i);

        if (amount != NO_AMOUNT && amount > least &&
            amount > (uint64_t)profile_event_at(c->profile, i)->number.integer / NOTABLE_SHARE)
            return true;
    }
    return false;
}

static void print_heap(struct report_buffer *out, const struct heap_history *heap)
{
    struct trend trend = {.ticks = MIN(heap->held.count, TREND_BUCKETS)};
    double peak = 0;

    for (size_t i = 0; i < heap->held.count; i++) {
        size_t bucket = i * trend.ticks / heap->held.count;

        trend.buckets[bucket].sum = MAX(trend.buckets[bucket].sum, (double)heap->held.items[i]);
        trend.buckets[bucket].known = 1;
        peak = MAX(peak, trend.buckets[bucket].sum);
    }
    report_line(
        out, STYLE_PLAIN,
        arena_printf(out->arena, "  Heap over time: %s  at most %s",
                     value_sparkline(out->arena, &trend),
                     number_text_with_unit(out->arena, number_of_count((uint64_t)peak), "bytes")));
}

void event_columns_print_sums(struct report_buffer *out, const struct profile *profile)
{
    VEC_FOR (other, &profile->other_events) {
        const struct value *event = &other->event;
        const char *marks = value_marks(out, event, true);

        report_wrap(out, STYLE_PLAIN, "  ",
                    arena_printf(out->arena, "%s: %s%s%s%s", event->name,
                                 event->match == MATCH_APPROXIMATE ? "~" : "",
                                 number_text_with_unit(out->arena, event->number, event->unit),
                                 marks ? "; " : "", marks ? marks : ""));
    }
    if (profile->heap.held.count)
        print_heap(out, &profile->heap);
}
