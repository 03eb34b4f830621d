/* Aligned columns. A column that is empty throughout takes no room. */
#pragma once

#include "format/report_buffer.h"

struct cell {
    const char *text; /* NULL for an empty one */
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

/* The next cell; rows follow one another. The text is escaped. */
void table_add(struct table *table, enum text_style style, const char *text);
/* A first row, with a text or NULL for each column. A page of Markdown needs one. */
void table_add_headings(struct table *table, const char *const *headings);

void table_print(struct table *table);
