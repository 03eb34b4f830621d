/* A report, composed in memory so that it is written whole. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

enum report_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };
enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

struct look {
    bool is_terminal, has_colour, is_markdown;
    size_t width; /* at which prose is wrapped */
};

struct look look_of(int fd);

struct page {
    struct arena *arena;
    struct look look;
    FILE *stream;
    char *text;
    size_t length;
    string_vec notes;
};

/* False without memory. */
bool page_open(struct page *page, struct arena *arena, struct look look);

/* Makes `text` and `length` final; false without memory. Either way, page_free() must follow. */
bool page_finish(struct page *page);
void page_free(struct page *page);

/* All of these escape their text, so anything may be passed to them. */
void page_put(struct page *page, enum style style, const char *text);
void page_line(struct page *page, enum style style, const char *text);

/* A paragraph after `lead`, with its further lines indented as far. */
void page_wrap(struct page *page, enum style style, const char *lead, const char *text);

/* The same, on a line that already reaches to `indent`. */
void page_wrap_from(struct page *page, size_t indent, const char *text);

void page_blank(struct page *page);
/* With a blank line on each side. */
void page_heading(struct page *page, const char *text);
void page_warnings(struct page *page, const string_vec *warnings);
/* What ends a report: its notes and its warnings, after a blank line if there are any. */
void page_remarks(struct page *page, const string_vec *notes, const string_vec *warnings);

/* The mark, as "[2]", of a footnote. Equal notes share one. */
const char *page_note(struct page *page, const char *note);
void page_footnotes(struct page *page);
