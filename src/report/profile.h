/* Writes a profile in each format but JSON. */
#pragma once

#include "format/report_buffer.h"
#include "result/profile_rows.h"

/* A profile, and what the user asked of it. */
struct profile_report {
    const struct profile *profile;
    struct profile_view view;
    size_t top; /* How many rows people are shown, or 0 for all. */

    bool has_answers; /* --callers or --annotate was given, and their rows replace the table. */
    profile_row_vec answers;
    string_vec notes; /* These are about the answers. */
};

void profile_text(struct report_buffer *out, const struct profile_report *report);
void profile_csv(struct report_buffer *out, const struct profile_report *report);

/* With --timeline, appends a row for each slice, as JSON and CSV have them. */
void profile_add_timeline_rows(struct arena *arena, const struct profile_report *report,
                               profile_row_vec *rows);

/* Writes the answers as text. profile_text() calls it. */
void profile_answers_text(struct report_buffer *out, const struct profile_report *report);

/* Writes a line for each stack, as flamegraph.pl and speedscope read them. */
void profile_folded(struct report_buffer *out, const struct profile_report *report);
void profile_flamegraph(struct report_buffer *out, const struct profile_report *report);
void profile_html(struct report_buffer *out, const struct profile_report *report);
void profile_pprof(struct report_buffer *out, const struct profile_report *report);
void profile_callgrind(struct report_buffer *out, const struct profile_report *report);

/* Returns the event, and what it was recorded in. */
const char *profile_title(struct arena *arena, const struct profile *profile);

/* Returns the sum and how it was obtained, as in "2.5 ms in all, from 10 samples at 4,000 Hz". */
const char *profile_method(struct arena *arena, const struct profile *profile);

/* Returns the run's times, or NULL if it has none. */
const char *profile_times(struct arena *arena, const struct profile *profile);

/* For a format that shows no report: the method, the times, the notes and the warnings. */
string_vec profile_remarks(struct arena *arena, const struct profile *profile);

/* Returns a bar of up to ten columns. */
const char *profile_bar(struct arena *arena, uint64_t part, uint64_t whole);

/* Returns the name of a row as a table shows it: abbreviated, unless all is to be shown. */
const char *profile_row_name(struct arena *arena, const struct profile_row *row, bool is_whole);
