/* The report of `hwcount report --diff`. */
#pragma once

#include "format/report_buffer.h"
#include "saved/diff.h"

/* `top` is how many functions people are shown, or 0 for all. */
void diff_report(struct report_buffer *out, enum report_format format, const struct diff *diff,
                 size_t top);

/* Draws the new profile, coloured by how each path of calls has changed since the old. */
void diff_flamegraph(struct report_buffer *out, const struct diff *diff,
                     const struct profile *older, const struct profile *newer,
                     const struct profile_view *view);
