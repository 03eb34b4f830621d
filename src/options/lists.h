/*
 * Lists of the table's options. Each item is one word in the long form, --NAME or --NAME=VALUE, so
 * a list can be saved in a baseline or printed in a command as it is.
 */
#pragma once

#include "options/table.h"

/* Appends an option. `value` is NULL if it has none. */
void options_add(struct arena *arena, string_vec *list, const char *name, const char *value);

/* Returns the word's row, or NULL if it is no option of the table in the long form. */
const struct option_row *option_row_of(const char *word);
/* Returns the word's value, or NULL if it has none. */
const char *option_value_of(const char *word);

/*
 * Appends the options with which `words` begin, in any form that a command line allows. Returns the
 * position of the first word after them and after any "--", or a negative errno.
 */
int options_split(struct arena *arena, const string_vec *words, string_vec *list,
                  struct error *error);

/* Does the list have an option for that setting? */
bool options_have(const string_vec *list, const char *setting);

/* Returns the options of `list` that none of `others` replaces. */
string_vec options_without(struct arena *arena, const string_vec *list, const string_vec *others);
/* Returns the options of `list` that are not for that setting. */
string_vec options_without_setting(struct arena *arena, const string_vec *list,
                                   const char *setting);
/* Returns the options of `upper`, after those of `lower` that they do not replace. */
string_vec options_merge(struct arena *arena, const string_vec *lower, const string_vec *upper);

/* Returns the options that a baseline keeps. */
string_vec options_to_keep(struct arena *arena, const string_vec *list);

/*
 * Returns the list with each path that is named from the working folder named from `folder`, which
 * is absolute. So is an absolute path into either folder, which another checkout would not have.
 */
string_vec options_relocate(struct arena *arena, const string_vec *list, const char *folder);

/* Parses each option of the list. Fails for a word that is none, as a saved file may hold. */
int options_parse(const struct option_parser *parser, const string_vec *list);
