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
};

static const char *amount_text(const struct section *s, uint64_t amount)
{
    return number_text_with_unit(s->table.out->arena, number_of_count(amount),
                                 s->report->profile->event.unit);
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
    report_put(out, STYLE_BOLD,
               arena_printf(out->arena, "  %s",
                            s->report->top ? brief_subject(out->arena, row->name) : row->name));
    report_line(
        out, STYLE_PLAIN,
        arena_printf(out->arena, "%s%s: %s", *row->file ? " in " : "", basename(row->file), text));
    report_blank(out);
}

/* Shares are of the subject's amount, and what is 0 stays blank. */
static void add_amount(struct section *s, uint64_t amount, uint64_t whole)
{
    struct arena *arena = s->table.out->arena;

    table_add(&s->table, STYLE_BOLD, amount ? number_text_share(arena, amount, whole) : NULL);
    table_add(&s->table, STYLE_WARNING, profile_bar(arena, amount, whole));
    table_add(&s->table, STYLE_PLAIN, amount ? amount_text(s, amount) : NULL);
}

static void add_neighbours(struct section *s)
{
    struct arena *arena = s->table.out->arena;
    size_t top = s->report->top;
    const char *const headings[] = {"share", NULL, NULL,
                                    s->first->kind == ROW_CALLER ? "called by" : "calls", "binary"};

    s->table.columns = "rLrll";
    table_add_headings(&s->table, headings);
    for (const struct profile_row *row = s->first; row < s->end; row++) {
        bool is_rest = top && (size_t)(row - s->first) == top;

        add_amount(s, is_rest ? 0 : row->total, s->subject->total);
        table_add(&s->table, is_rest ? STYLE_DIM : STYLE_BOLD,
                  is_rest ? arena_printf(arena, "%td more; --top 0 shows all", s->end - row)
                          : profile_row_name(arena, row, !top));
        table_add(&s->table, STYLE_DIM, is_rest ? NULL : basename(row->file));
        if (is_rest)
            return;
    }
}

static const char *place_text(struct arena *arena, const struct profile_row *row)
{
    return row->file ? arena_printf(arena, "%s:%" PRIu64, basename(row->file), row->line) : NULL;
}

static void add_gap(struct section *s)
{
    for (size_t i = 0; s->table.columns[i]; i++)
        table_add(&s->table, STYLE_DIM, i == 3 ? "…" : NULL);
}

static void add_source(struct section *s)
{
    const char *const headings[] = {"share", NULL, NULL, "line", "source"};

    s->table.columns = "rLrll";
    table_add_headings(&s->table, headings);
    for (const struct profile_row *row = s->first; row < s->end; row++) {
        if (row > s->first && (row[-1].file != row->file || row[-1].line + 1 != row->line))
            add_gap(s);
        add_amount(s, row->self, s->subject->self);
        table_add(&s->table, STYLE_DIM, place_text(s->table.out->arena, row));
        table_add(&s->table, STYLE_PLAIN, row->name);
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
    const char *const headings[] = {"share", NULL, NULL, "address", "line", "instruction"};
    const struct profile_row *last = NULL;

    s->table.columns = "rLrrll";
    table_add_headings(&s->table, headings);
    for (const struct profile_row *row = s->first; row < s->end; row++) {
        if (!is_shown(s, row))
            continue;
        if (last && last + 1 != row)
            add_gap(s);
        add_amount(s, row->self, s->subject->self);
        table_add(&s->table, STYLE_DIM, arena_printf(arena, "%" PRIx64, row->address));
        table_add(&s->table, STYLE_DIM,
                  last && last->line == row->line && last->file == row->file
                      ? NULL
                      : place_text(arena, row));
        table_add(&s->table, STYLE_PLAIN, row->name);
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
        while (s.end < rows->items + rows->count && s.end->kind == s.first->kind)
            s.end++;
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
