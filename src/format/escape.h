/* Escapes untrusted text for a terminal, JSON, Markdown or a shell. */
#pragma once

#include "base/arena.h"

/* Control characters and bytes that are not UTF-8 become \xNN. */
const char *escape_for_terminal(struct arena *arena, const char *text);

/* The same, but each backslash is doubled too, so that escape_undo() can restore the bytes. */
const char *escape_reversibly(struct arena *arena, const char *text);
const char *escape_undo(struct arena *arena, const char *text);

/* Bytes that are not UTF-8 become U+FFFD. */
const char *escape_to_utf8(struct arena *arena, const char *text);

/* Escapes Markdown's punctuation. The text must have been through escape_for_terminal(). */
const char *escape_for_markdown(struct arena *arena, const char *text);

/* Returns one line that a shell would split into the same words. */
const char *escape_command(struct arena *arena, const string_vec *words);

/* Returns the columns that UTF-8 text takes on a terminal. */
size_t escape_width(const char *text);

/* Cuts UTF-8 text to `width` columns, at least one. A text that was cut ends in an ellipsis. */
const char *escape_shorten(struct arena *arena, const char *text, size_t width);
