/* Builds the environment that the command gets. */
#pragma once

#include "base/arena.h"

/* Is `setting`, which is NAME or NAME=VALUE, about the variable of that `name`? */
bool setting_has_name(const char *setting, const char *name);

/*
 * Returns the changes that --env and --stable ask for, for environment_apply(). In `given`, a NAME
 * alone passes hwcount's own value on. With `is_stable`, they are the whole environment, sorted.
 */
string_vec environment_of_user(struct arena *arena, const string_vec *given, bool is_stable);

/*
 * Returns hwcount's own environment, or with `starts_empty` none, after the `changes`. Each of
 * those is NAME=VALUE to set, or NAME to take out.
 */
char **environment_apply(struct arena *arena, const string_vec *changes, bool starts_empty);
