/* Commands that users write as one line, for `compare` or in a suite. No shell runs them. */
#pragma once

#include "base/error.h"

struct command_word {
    const char *text; /* Without its quotes and backslashes. */
    /* The same, with a placeholder for each character that quoting hid from a shell. */
    const char *exposed;
};
typedef VEC(struct command_word) command_word_vec;

/*
 * Splits a line into words. It heeds quotes and backslashes as a shell does, but expands nothing.
 * With `has_comments`, the line ends at a # that begins a word.
 */
int command_split(struct arena *arena, const char *line, bool has_comments, command_word_vec *words,
                  struct error *error);

/* Would a shell have taken part of the word for an operator, a variable or the home folder? */
bool word_has_shell_syntax(const struct command_word *word);

/* Could a shell have made other words of it, for its wildcards or its braces? */
bool word_has_shell_pattern(const struct command_word *word);

/* Would a shell have taken it, as a command's first word, for NAME=VALUE? */
bool word_is_assignment(const struct command_word *word);

/* A name that is replaced where it stands in braces, for --define and --parameter-list. */
struct substitution {
    const char *name, *value;
};
typedef VEC(struct substitution) substitution_vec;

bool substitutions_have(const substitution_vec *list, const char *name);

/* Replaces each {NAME} that is in the list, where the last of a name holds. Others stay. */
const char *substitute(struct arena *arena, const char *text, const substitution_vec *list);
