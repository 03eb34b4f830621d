/* Describes one value, in the words and marks that all text reports share. */
#pragma once

#include "format/number_text.h"
#include "format/report_buffer.h"
#include "result/result.h"

static inline const char *value_shown_name(const struct value *value)
{
    return value->label ? value->label : value->name;
}

/* Returns its number, after "~" if it is approximate; or "not counted". */
struct number_text value_number_text(struct arena *arena, const struct value *value);

/* Returns its samples' standard deviation as a share of their mean; NULL with fewer than two. */
const char *value_deviation(struct arena *arena, const struct value *value);

/* Returns its ratio to another event, or else its rate. Both texts are NULL if it has neither. */
struct number_text value_comment(struct arena *arena, const struct value *value,
                                 int64_t elapsed_ns);

/*
 * Returns how it was obtained, or NULL if it was plainly counted. With `footnoted`, the
 * causes and remedies become footnotes of the report.
 */
const char *value_marks(struct report_buffer *out, const struct value *value, bool footnoted);

/* Draws a trend in one line of block characters. Returns NULL if it has no ticks. */
const char *value_sparkline(struct arena *arena, const struct trend *trend);
