#include "format/table.h"

#include <string.h>

#include "format/escape.h"

/* One outsize cell sticks out, and does not push every other row across the screen. */
enum { WIDEST_CELL = 52 };

void table_add(struct table *table, enum text_style style, const char *text)
{
    struct arena *arena = table->out->arena;

    VEC_ADD(arena, &table->cells,
            (struct cell){text ? escape_for_terminal(arena, text) : "", style});
}

void table_add_headings(struct table *table, const char *const *headings)
{
    for (size_t i = 0; table->columns[i]; i++)
        table_add(table, STYLE_DIM, headings[i]);
}

static void print_markdown(struct table *table, const struct cell *cells, const size_t *widths)
{
    struct report_buffer *out = table->out;

    for (size_t i = 0; table->columns[i]; i++) {
        if (!widths[i])
            continue;
        fputs("| ", out->stream);
        if (cells)
            report_put(out, STYLE_PLAIN, cells[i].text);
        else
            fputs(strchr("rR", table->columns[i]) ? "--:" : ":--", out->stream);
        fputc(' ', out->stream);
    }
    fputs("|\n", out->stream);
}

static void print_row(struct table *table, const struct cell *cells, const size_t *widths)
{
    struct report_buffer *out = table->out;
    size_t written = 0;
    size_t start = 0;

    for (size_t i = 0; table->columns[i]; i++) {
        char kind = table->columns[i];
        size_t width = escape_width(cells[i].text);
        size_t gap = kind == 'L' || kind == 'R' ? 1 : 2;

        if (!widths[i])
            continue;
        start += gap;
        size_t at =
            start + ((kind == 'r' || kind == 'R') && width < widths[i] ? widths[i] - width : 0);
        at = at < written + gap ? written + gap : at;
        start += widths[i];
        if (!width)
            continue;
        fprintf(out->stream, "%*s", (int)(at - written), "");
        if (kind == 'w' && out->terminal.is_terminal) {
            report_wrap_from(out, at, cells[i].text);
            return;
        }
        report_put(out, cells[i].style, cells[i].text);
        written = at + width;
    }
    report_blank(out);
}

void table_print(struct table *table)
{
    size_t columns = strlen(table->columns);
    size_t *widths = arena_array(table->out->arena, columns, sizeof(*widths));

    if (!widths)
        return;
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = escape_width(table->cells.items[i].text);

        if (width > WIDEST_CELL)
            width = 1;
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    for (size_t i = 0; i + columns <= table->cells.count; i += columns) {
        (table->out->terminal.is_markdown ? print_markdown
                                          : print_row)(table, &table->cells.items[i], widths);
        if (table->out->terminal.is_markdown && i == 0)
            print_markdown(table, NULL, widths);
    }
    table->cells.count = 0;
}
