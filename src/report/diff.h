/* The report of `hwcount report --diff`. */
#pragma once

#include "format/report_buffer.h"
#include "saved/diff.h"

/* `top` is how many functions people are shown, or 0 for all. */
void diff_report(struct report_buffer *out, enum report_format format, const struct diff *diff,
                 size_t top);

struct diff_picture {
    const struct diff *diff;
    const struct profile *older, *newer;
    const struct profile_view *view;
};

/* Draws the newer profile of a struct diff_picture, red where it grew and blue where it shrank. */
void diff_flamegraph(struct report_buffer *out, const void *subject);
