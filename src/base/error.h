/* What went wrong, where in the user's text, and what to try instead. */
#pragma once

#include <errno.h>

#include "base/arena.h"

/* A piece of the user's text that remembers where it came from. */
struct word {
    const char *text;
    const char *source;
    size_t offset;
};

struct error {
    struct word at; /* Its source is NULL if there is nothing to point at. */
    char message[512];
    char hint[1024];
};

void error_describe(struct error *error, struct word at, const char *format, ...) PRINTF_LIKE(3, 4);
void error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each fills in `error` and yields the negative errno to return. */
#define ERROR(error, code, ...) (error_describe(error, (struct word){0}, __VA_ARGS__), -(code))
#define ERROR_AT(error, word, ...) (error_describe(error, word, __VA_ARGS__), -EINVAL)
#define ERROR_NO_MEMORY(error) ERROR(error, ENOMEM, "out of memory")

/* Returns the part of `word` from `start` up to `end`, without the spaces around it. */
struct word word_slice(struct arena *arena, struct word word, size_t start, size_t end);

typedef VEC(struct word) word_vec;

/*
 * Splits a list at each of `separators`. The items lose their surrounding spaces, and may be empty.
 */
word_vec word_split(struct arena *arena, struct word list, const char *separators);

static inline struct word word_of(const char *text)
{
    return (struct word){.text = text, .source = text};
}
