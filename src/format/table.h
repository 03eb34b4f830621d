/* Prints a table in aligned columns, or in Markdown. A column that is empty takes no room. */
#pragma once

#include "format/report_buffer.h"

struct cell {
    const char *text; /* NULL for an empty cell. */
    enum text_style style;
};

struct table {
    struct report_buffer *out;

    /*
     * A letter for each column: l or r to align it, in upper case to set it one space from the
     * column before and not two. A last column of w is wrapped on a terminal.
     */
    const char *columns;
    VEC(struct cell) cells;
};

/* Adds the next cell, row after row. The text is escaped. */
void table_add(struct table *table, enum text_style style, const char *text);
/* Adds a first row, with a text or NULL for each column. A table in Markdown needs one. */
void table_add_headings(struct table *table, const char *const *headings);

void table_print(struct table *table);
