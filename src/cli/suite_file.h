/* Reads the text of a suite: one benchmark a line, with its name and then its arguments. */
#pragma once

#include "base/error.h"

struct suite_line {
    size_t number; /* From 1. */
    const char *name;
    const char *definition; /* The words after the name, as one line, before any is replaced. */
    string_vec words;       /* The same words, after --define has been applied. */
};
typedef VEC(struct suite_line) suite_line_vec;

/* A name that is replaced where it stands in braces, for --define and --parameter-list. */
struct substitution {
    const char *name, *value;
};
typedef VEC(struct substitution) substitution_vec;

/* Replaces each {NAME} that is in the list, where the last of a name holds. Others stay. */
const char *substitute(struct arena *arena, const char *text, const substitution_vec *list);

/* `path` is only for messages, each of which begins with it and the line's number. */
int suite_parse(struct arena *arena, const char *path, const char *text, size_t size,
                const substitution_vec *defines, suite_line_vec *lines, struct error *error);

/* Puts the file and the line before the error's message. */
void suite_locate_error(struct error *error, const char *path, size_t line);
