/* Writes the answers to --callers and --annotate for people. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "format/number_text.h"
#include "format/table.h"
#include "report/profile.h"
#include "symbols/demangle.h"

enum { CONTEXT_INSTRUCTIONS = 3, MAX_SHOWN_WHOLE = 200 };

/* Rows of one kind that follow each other, and the subject that they belong to. */
struct section {
    struct table table;
    const struct profile_report *report;
    const struct profile_row *subject, *first, *end;
    bool has_calls; /* It has a column for the numbers of calls. */
};

static const char *amount_text(const struct section *s, uint64_t amount)
{
    return number_text_with_unit(s->table.out->arena, number_of_count(amount),
                                 s->report->profile->event.unit);
}

static const char *calls_text(const struct section *s, const struct profile_row *row)
{
    return row && row->has_calls
               ? number_text_with_unit(s->table.out->arena, number_of_count(row->calls), NULL)
               : NULL;
}

static const char *brief_subject(struct arena *arena, const char *name)
{
    const char *mark = strstr(name, INLINED_IN);

    if (!mark)
        return name_abbreviated_if_long(arena, name);
    return arena_join(
        arena, name_abbreviated_if_long(arena, arena_copy(arena, name, (size_t)(mark - name))),
        INLINED_IN, name_abbreviated_if_long(arena, mark + strlen(INLINED_IN)));
}

static void print_subject(struct section *s)
{
    struct report_buffer *out = s->table.out;
    const struct profile_row *row = s->subject;
    uint64_t sum = profile_sum(s->report->profile);
    const char *text = arena_printf(out->arena, "self %s (%s)", amount_text(s, row->self),
                                    number_text_share(out->arena, row->self, sum));

    if (row->has_total)
        text = arena_printf(out->arena, "%s, total %s (%s)", text, amount_text(s, row->total),
                            number_text_share(out->arena, row->total, sum));
    if (row->has_calls)
        text = arena_printf(out->arena, "%s, %s %s", text, calls_text(s, row),
                            row->calls == 1 ? "call" : "calls");
    report_put(out, STYLE_BOLD,
               arena_printf(out->arena, "  %s",
                            s->report->top ? brief_subject(out->arena, row->name) : row->name));
    report_line(
        out, STYLE_PLAIN,
        arena_printf(out->arena, "%s%s: %s", *row->file ? " in " : "", basename(row->file), text));
    report_blank(out);
}

/* The first columns are the same in every table. The rest of `headings` name `columns`. */
static void begin_table(struct section *s, const char *columns, const char *const headings[3])
{
    const char *all[] = {"share", NULL, NULL, "calls", NULL, NULL, NULL};

    memcpy((void *)(all + 3 + s->has_calls), (const void *)headings,
           strlen(columns) * sizeof(*all));
    s->table.columns = arena_join(s->table.out->arena, s->has_calls ? "rLrr" : "rLr", columns, "");
    table_add_headings(&s->table, all);
}

/* Shares are of the subject's total if it has one, and what is 0 stays blank. */
static void add_amount(struct section *s, const struct profile_row *row)
{
    struct arena *arena = s->table.out->arena;
    uint64_t whole = s->subject->has_total ? s->subject->total : s->subject->self;
    uint64_t amount = !row ? 0 : row->has_total ? row->total : row->self;

    table_add(&s->table, STYLE_BOLD, amount ? number_text_share(arena, amount, whole) : NULL);
    table_add(&s->table, STYLE_WARNING, profile_bar(arena, amount, whole));
    table_add(&s->table, STYLE_PLAIN, amount ? amount_text(s, amount) : NULL);
    if (s->has_calls)
        table_add(&s->table, STYLE_PLAIN, calls_text(s, row));
}

static const char *place_text(struct arena *arena, const struct profile_row *row)
{
    return row->file ? arena_printf(arena, "%s:%" PRIu64, basename(row->file), row->line) : NULL;
}

static const struct profile_row *after_calls(const struct section *s, const struct profile_row *row)
{
    for (row++; row < s->end && row->kind == ROW_CALL;)
        row++;
    return row;
}

/* A single line of calls is named beside the function, and several get a row each. */
static void add_neighbour(struct section *s, const struct profile_row *row)
{
    struct arena *arena = s->table.out->arena;
    const struct profile_row *end = after_calls(s, row);
    const char *name = profile_row_name(arena, row, !s->report->top);

    if (!row->has_total)
        name = arena_join(arena, name, " (recursive)", "");
    if (end == row + 2)
        name = arena_join(arena, name, " at ", place_text(arena, row + 1));
    add_amount(s, row);
    table_add(&s->table, STYLE_BOLD, name);
    table_add(&s->table, STYLE_DIM, basename(row->file));
    for (const struct profile_row *site = row + 1; end > row + 2 && site < end; site++) {
        add_amount(s, site);
        table_add(&s->table, STYLE_PLAIN, arena_join(arena, "  at ", place_text(arena, site), ""));
        table_add(&s->table, STYLE_DIM, NULL);
    }
}

static void add_neighbours(struct section *s)
{
    const char *const headings[3] = {s->first->kind == ROW_CALLER ? "called by"
                                     : s->has_calls               ? "callee"
                                                                  : "calls",
                                     "binary"};
    size_t top = s->report->top;
    size_t count = 0;

    begin_table(s, "ll", headings);
    for (const struct profile_row *row = s->first; row < s->end; row = after_calls(s, row))
        if (++count <= top || !top)
            add_neighbour(s, row);
    if (!top || count <= top)
        return;
    add_amount(s, NULL);
    table_add(&s->table, STYLE_DIM,
              arena_printf(s->table.out->arena, "%zu more; --top 0 shows all", count - top));
    table_add(&s->table, STYLE_DIM, NULL);
}

static void add_gap(struct section *s)
{
    for (size_t i = 0; s->table.columns[i]; i++)
        table_add(&s->table, STYLE_DIM, i == 3U + s->has_calls ? "…" : NULL);
}

/* Adds the calls that follow a row of code, with so many blank columns before the callee. */
static void add_calls(struct section *s, const struct profile_row *row, size_t blanks)
{
    struct arena *arena = s->table.out->arena;

    for (const struct profile_row *call = row + 1; call < after_calls(s, row); call++) {
        add_amount(s, call);
        for (size_t i = 0; i < blanks; i++)
            table_add(&s->table, STYLE_DIM, NULL);
        table_add(&s->table, STYLE_BOLD,
                  arena_join(arena, "=> ", profile_row_name(arena, call, !s->report->top), ""));
    }
}

static void add_source(struct section *s)
{
    const char *const headings[3] = {"line", "source"};

    begin_table(s, "ll", headings);
    for (const struct profile_row *row = s->first; row < s->end; row = after_calls(s, row)) {
        if (row > s->first && (row[-1].file != row->file || row[-1].line + 1 != row->line))
            add_gap(s);
        add_amount(s, row);
        table_add(&s->table, STYLE_DIM, place_text(s->table.out->arena, row));
        table_add(&s->table, STYLE_PLAIN, row->name);
        add_calls(s, row, 1);
    }
}

/* Of a long function, only the instructions near those with an amount are shown. */
static bool is_shown(const struct section *s, const struct profile_row *row)
{
    const struct profile_row *first = row - MIN(row - s->first, CONTEXT_INSTRUCTIONS);
    const struct profile_row *end = row + MIN(s->end - row, CONTEXT_INSTRUCTIONS + 1);

    if (!s->report->top || s->end - s->first <= MAX_SHOWN_WHOLE)
        return true;
    while (first < end && !first->self)
        first++;
    return first < end;
}

static void add_instructions(struct section *s)
{
    struct arena *arena = s->table.out->arena;
    const char *const headings[3] = {"address", "line", "instruction"};
    const struct profile_row *last = NULL;

    begin_table(s, "rll", headings);
    for (const struct profile_row *row = s->first; row < s->end; row = after_calls(s, row)) {
        if (!is_shown(s, row))
            continue;
        if (last && after_calls(s, last) != row)
            add_gap(s);
        add_amount(s, row);
        table_add(&s->table, STYLE_DIM, arena_printf(arena, "%" PRIx64, row->address));
        table_add(&s->table, STYLE_DIM,
                  last && last->line == row->line && last->file == row->file
                      ? NULL
                      : place_text(arena, row));
        table_add(&s->table, STYLE_PLAIN, row->name);
        add_calls(s, row, 2);
        last = row;
    }
}

void profile_answers_text(struct report_buffer *out, const struct profile_report *report)
{
    const profile_row_vec *rows = &report->answers;
    struct section s = {{.out = out}, report, rows->items, .end = rows->items};

    while (rows->count && s.end < rows->items + rows->count) {
        s.first = s.end++;
        if (s.first->kind == ROW_SUBJECT) {
            s.subject = s.first;
            print_subject(&s);
            continue;
        }
        s.has_calls = s.first->has_calls;
        while (s.end < rows->items + rows->count &&
               (s.end->kind == s.first->kind || s.end->kind == ROW_CALL))
            s.has_calls |= s.end++->has_calls;
        if (s.first->kind == ROW_SOURCE)
            add_source(&s);
        else if (s.first->kind == ROW_INSTRUCTION)
            add_instructions(&s);
        else
            add_neighbours(&s);
        table_print(&s.table);
        report_blank(out);
    }
}
