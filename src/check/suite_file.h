/* Reads the text of a suite: one benchmark a line, with its name, its options and its command. */
#pragma once

#include "process/command_line.h"

struct suite_line {
    size_t number; /* From 1. */
    const char *name;
    const char *definition;   /* The words after the name, as one line, before any is replaced. */
    string_vec written;       /* The same words, one by one. */
    string_vec words;         /* The same words, after --define has been applied. */
    size_t command_at;        /* The position of the command's first word among them. */
    char **command;           /* Those words, for exec. */
    string_vec options;       /* The words before those, as a list of options/lists.h. */
    substitution_vec defines; /* Those that the line uses. */
    const char *undefined;    /* An unquoted {NAME} that has no value, or NULL. */
};
typedef VEC(struct suite_line) suite_line_vec;

/* `path` is only for messages, each of which begins with it and the line's number. */
int suite_parse(struct arena *arena, const char *path, const char *text, size_t size,
                const substitution_vec *defines, suite_line_vec *lines, struct error *error);

/* Reads the file and parses it. */
int suite_read(struct arena *arena, const char *path, const substitution_vec *defines,
               suite_line_vec *lines, struct error *error);

/* Returns the options of a line that a baseline has saved as its `definition`. */
string_vec suite_line_options(struct arena *arena, const char *definition);

/* Puts the file and the line before the error's message. */
void suite_locate_error(struct error *error, const char *path, size_t line);
