/* A profile in each format but JSON. */
#pragma once

#include "format/report_buffer.h"
#include "result/profile.h"

/* `top` is how many functions people are shown; 0 for all. */
void profile_text(struct report_buffer *out, const struct profile *profile, size_t top);
void profile_csv(struct report_buffer *out, const struct profile *profile);

/* A line for each stack, as flamegraph.pl and speedscope read them. */
void profile_folded(struct report_buffer *out, const struct profile *profile);
void profile_flamegraph(struct report_buffer *out, const struct profile *profile);

/* The event, and what it was recorded in. */
const char *profile_title(struct arena *arena, const struct profile *profile);
