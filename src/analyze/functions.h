/* Matches the functions of two builds by name, and finds those whose own counts moved. */
#pragma once

#include "result/result.h"

/* A baseline keeps this many functions for each event, and the sum of the rest under one name. */
enum { MAX_KEPT_FUNCTIONS = 64 };
#define OTHER_FUNCTIONS "[other]"

/* A function or an event, before and after. */
struct change {
    const char *name;
    const char *file;   /* The binary that holds a function, without its folder. */
    const char *event;  /* What a function's figures count. */
    const char *region; /* The benchmark that they are of, in a check of a framework; or NULL. */
    const char *unit;
    bool has_before, has_after; /* False if the figure is not known. */
    struct number before, after;
    double size; /* What the changes are sorted by. */
};
typedef VEC(struct change) change_vec;

/* Returns the name without the suffixes that compilers change from build to build. */
const char *function_stable_name(struct arena *arena, const char *name);

/* Cuts the value's functions down to what a baseline keeps, the heaviest first. */
void functions_shorten(struct arena *arena, struct value *value);

/*
 * Returns the functions whose counts differ, the largest change first. One that is missing from a
 * shortened list has no figure there, and is returned only if it must have moved.
 */
change_vec function_changes(struct arena *arena, const struct value *before,
                            const struct value *after);

/* Is it of a function that is known only by its address? */
bool change_is_unnamed(struct arena *arena, const struct change *change);

/* Adds a warning if the largest of the changes is of a function that has no name. */
void changes_warn_if_unnamed(struct arena *arena, const change_vec *changes, string_vec *warnings);

/* Sorts by size, the largest first, and then by name. */
void changes_sort(change_vec *changes);
