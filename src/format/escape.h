/* Other people's bytes, made harmless. */
#pragma once

#include "base/arena.h"

/* Control characters and bytes that are not UTF-8 become \xNN. */
const char *escape_for_terminal(struct arena *arena, const char *text);

/* Bytes that are not UTF-8 become U+FFFD. */
const char *escape_to_utf8(struct arena *arena, const char *text);

/* For text that is already harmless on a terminal. */
const char *escape_for_markdown(struct arena *arena, const char *text);

/* One line that a shell would split into the same words. */
const char *escape_command(struct arena *arena, const string_vec *words);

/* The columns that UTF-8 text takes on a terminal. */
size_t escape_width(const char *text);

/* UTF-8 text cut to `width` columns, at least one, of which the last then says so. */
const char *escape_shorten(struct arena *arena, const char *text, size_t width);
