/* "Did you mean": the names nearest to a mistyped one. */
#pragma once

#include "base/error.h"

struct suggestions {
    const char *typed;
    const char *best[3];
    size_t count;
    size_t distance;
};

/* Keeps `name`, which must outlive `suggestions`, if it is near enough and none is nearer. */
void suggest_consider(struct suggestions *suggestions, const char *name);

/* Is the nearest name a slip of the finger away, rather than a longer name that starts alike? */
bool suggest_is_typo(const struct suggestions *suggestions);

/* Puts the question in the error's hint; false if nothing was near. */
bool suggest_hint(const struct suggestions *suggestions, struct error *error);

/* Hints at the nearest of `choices`, if any, and lists them all under `label`. */
void suggest_choices(struct arena *arena, struct error *error, const char *typed, const char *label,
                     const string_vec *choices);
