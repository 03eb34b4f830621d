/* The columns and the lines that a profile's other events add to its table and its summary. */
#pragma once

#include "format/table.h"
#include "result/profile_events.h"

struct event_columns {
    const struct profile *profile;
    profile_ratio_vec ratios;
};

struct event_columns event_columns_of(struct arena *arena, const struct profile *profile);

/* Returns a letter for each column, as in struct table. */
const char *event_columns_letters(struct arena *arena, const struct event_columns *columns);

/* Returns the heading of the first event's amounts, or NULL if it is the only one. */
const char *event_columns_first_heading(const struct event_columns *columns);
void event_columns_add_headings(struct arena *arena, const struct event_columns *columns,
                                string_vec *headings);
void event_columns_add_cells(struct table *table, const struct event_columns *columns,
                             enum text_style style, const struct profile_row *row);

/* Whether the row has so much of another event that it is shown wherever it ranks. */
bool event_columns_want_row(const struct event_columns *columns, const struct profile_row *row);

/* Prints the sum of each other event, and the heap over time. */
void event_columns_print_sums(struct report_buffer *out, const struct profile *profile);
