/* The JSON document "record", which holds a profile. */
#pragma once

#include "format/fields.h"
#include "result/profile_rows.h"

struct profile_json_options {
    const profile_row_vec *rows; /* What a question asked for, or NULL. */
    bool omits_stacks;           /* They follow from the paths. */
};

void profile_json(struct report_buffer *out, const struct profile *profile,
                  struct profile_json_options options);

/* A profile whose figures contradict each other makes the reader fail. */
struct profile profile_load(const struct node *document);

/* The writer and the reader share these. */
extern const struct field profile_fields[], profile_binary_fields[], profile_thread_fields[],
    profile_line_fields[], profile_timeline_fields[], row_fields[], other_event_fields[],
    heap_history_fields[];

/* Of the amounts that follow `total` in a struct call_site. */
extern const char *const call_site_amount_names[];
