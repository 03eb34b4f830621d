/* A profile in each format, and reading it back. */
#pragma once

#include "format/json_reader.h"
#include "format/report_buffer.h"
#include "result/profile.h"

/* `top` is how many functions people are shown; 0 for all. */
void profile_text(struct report_buffer *out, const struct profile *profile, size_t top);
void profile_csv(struct report_buffer *out, const struct profile *profile);
void profile_json(struct report_buffer *out, const struct profile *profile);
struct profile profile_load(const struct node *document);

/* A line for each stack, as flamegraph.pl and speedscope read them. */
void profile_folded(struct report_buffer *out, const struct profile *profile);
void profile_flamegraph(struct report_buffer *out, const struct profile *profile);

/* The event, and what it was recorded in. */
const char *profile_title(struct arena *arena, const struct profile *profile);
