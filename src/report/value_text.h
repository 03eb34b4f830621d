/* One value, in the words and marks that all text reports share. */
#pragma once

#include "format/number_text.h"
#include "format/report_buffer.h"
#include "result/result.h"

static inline const char *value_shown_name(const struct value *value)
{
    return value->label ? value->label : value->name;
}

/* "not counted" for a null; "~" goes before an approximation. */
struct number_text value_number_text(struct arena *arena, const struct value *value);

/* The standard deviation of its samples, as a share of their mean; NULL with fewer than two. */
const char *value_deviation(struct arena *arena, const struct value *value);

/* Its ratio to another event, or else its rate; both NULL for neither. */
struct number_text value_comment(struct arena *arena, const struct value *value,
                                 int64_t elapsed_ns);

/*
 * How it was obtained, where that is not plain counting; NULL if it is. With `footnoted`, the
 * causes and remedies become footnotes of the page.
 */
const char *value_marks(struct report_buffer *out, const struct value *value, bool footnoted);

/* NULL where there is nothing to draw. */
const char *value_sparkline(struct arena *arena, const struct trend *trend);
