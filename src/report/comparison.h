/* The cells and the sentences that the reports of compare, check and report --diff share. */
#pragma once

#include "analyze/comparison.h"
#include "analyze/functions.h"
#include "format/table.h"

extern const enum text_style check_verdict_styles[CHECK_VERDICTS];

/* Returns "event", or "event in region". */
const char *comparison_label(struct arena *arena, const char *event, const char *region);

/* Adds two cells: the ratio and its interval. */
void comparison_cells(struct table *table, const struct comparison *comparison);

/* Writes four CSV cells: the ratio, the ends of its interval, and the verdict. */
void comparison_csv(struct report_buffer *out, const struct comparison *comparison);

/* Returns the change as a percentage with its sign, or NULL if `before` is 0. */
const char *percent_change_text(struct arena *arena, struct number before, struct number after);

/* Returns a sentence with the two values, the change and the limit. */
const char *comparison_sentence(struct arena *arena, const struct comparison *comparison);

/* Prints the first `count` changes. `headings` name the subject, and the two figures. */
void changes_print(struct report_buffer *out, const change_vec *changes, size_t count,
                   const char *const headings[3]);

/* Returns the rise that a check allows, or NULL if it does not judge the comparison. */
const char *comparison_limit_text(struct arena *arena, const struct comparison *c);

/* What a table has in place of the verdict of a comparison that is only shown. */
#define NOT_JUDGED "not judged"
