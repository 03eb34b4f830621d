/*
 * The {NAME}s of a suite, which --define replaces. A value may be a secret, and baselines and
 * reports are published, so they hold the names alone.
 */
#pragma once

#include "analyze/suite.h"
#include "check/suite_file.h"

/*
 * Fails if the line has a {NAME} without a value: one that is not quoted, or one that had a value
 * when its entry `old` was made. `old` may be NULL.
 */
int defines_check_complete(struct arena *arena, const struct suite_line *line,
                           const struct benchmark *old, struct error *error);

/* Fails if no line uses one of the names. */
int defines_check_used(const substitution_vec *defines, const suite_line_vec *lines,
                       struct error *error);

/* Puts the line's words as they were written in the place of those that the result has. */
void defines_conceal_in_result(struct arena *arena, const struct suite_line *line,
                               struct result *result);

/* Returns a message, or a program's output, with {NAME} in the place of each value. */
const char *defines_conceal(struct arena *arena, const substitution_vec *defines, const char *text);

/* Returns the options of --define for a shell, which takes each value from the variable NAME. */
const char *defines_for_shell(struct arena *arena, const substitution_vec *defines);
