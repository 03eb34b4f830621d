/* A report, composed in memory so that it is written whole. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

enum report_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };
enum text_style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

struct terminal_style {
    bool is_terminal, has_colour, is_markdown;
    size_t width; /* Prose is wrapped at this column. */
};

struct terminal_style terminal_style_of(int fd);

struct report_buffer {
    struct arena *arena;
    struct terminal_style terminal;
    FILE *stream;
    char *text;
    size_t length, capacity;
    string_vec notes; /* The footnotes so far. */
    bool is_export;   /* It is a copy beside the main report, which has given the warnings. */
};

/* Returns false without memory. The buffer must not move while it is open. */
bool report_open(struct report_buffer *out, struct arena *arena, struct terminal_style terminal);

/* Makes `text` and `length` final; false without memory. Either way, report_free() must follow. */
bool report_finish(struct report_buffer *out);
void report_free(struct report_buffer *out);

/* All of these escape their text, so anything may be passed to them. */
void report_put(struct report_buffer *out, enum text_style style, const char *text);
void report_line(struct report_buffer *out, enum text_style style, const char *text);

/* Writes `lead` and then a paragraph, whose further lines are indented by the width of `lead`. */
void report_wrap(struct report_buffer *out, enum text_style style, const char *lead,
                 const char *text);

/* Writes a paragraph on a line that already reaches to `indent`. */
void report_wrap_from(struct report_buffer *out, size_t indent, const char *text);

void report_blank(struct report_buffer *out);
/* Writes a heading, with a blank line on each side. */
void report_heading(struct report_buffer *out, const char *text);
void report_warnings(struct report_buffer *out, const string_vec *warnings);
/* Ends a report with its notes and warnings, after a blank line if there are any. */
void report_remarks(struct report_buffer *out, const string_vec *notes, const string_vec *warnings);

/* Adds a footnote, and returns its mark, such as "[2]". Equal notes share one mark. */
const char *report_note(struct report_buffer *out, const char *note);
void report_footnotes(struct report_buffer *out);
