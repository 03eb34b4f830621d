/* Builds the environment that the command gets. */
#pragma once

#include "base/arena.h"
#include "base/stability.h"

/* Is `setting`, which is NAME or NAME=VALUE, about the variable of that `name`? */
bool setting_has_name(const char *setting, const char *name);

/*
 * Returns the changes that --env and --stable ask for, for environment_apply(). In `given`, a NAME
 * alone passes hwcount's own value on. Unless the stability is off, the changes are the whole
 * environment, sorted. The safe level keeps any variable that `command` refers to as $NAME.
 */
string_vec environment_of_user(struct arena *arena, const string_vec *given,
                               enum stability stability, char *const *command);

/*
 * Returns hwcount's own environment, or with `starts_empty` none, after the `changes`. Each of
 * those is NAME=VALUE to set, or NAME to take out.
 */
char **environment_apply(struct arena *arena, const string_vec *changes, bool starts_empty);

/* Returns the variable's value in an environment, or NULL. */
const char *environment_value(char *const *environment, const char *name);

/* Returns the names of an environment's variables, sorted. */
string_vec environment_names(struct arena *arena, char *const *environment);
