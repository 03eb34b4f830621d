/* Names and numbers as users type them. Nothing here depends on the locale. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

#define TEXT_SPACES " \t\r\n\v\f"
#define TEXT_DIGITS "0123456789"
#define TEXT_LOWER "abcdefghijklmnopqrstuvwxyz"
#define TEXT_IDENTIFIER TEXT_LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" TEXT_DIGITS "_-"

bool text_is_space(char c);

/* Is `text` not empty, and made only of `characters`? */
bool text_made_of(const char *text, const char *characters);

/* Only * is special in the pattern. fnmatch() would not do, because brackets and question marks
 * occur in the names of functions and benchmarks. */
bool text_matches_wildcards(const char *text, const char *pattern);

/* Names ignore letter case, and take '-' and '_' alike. */
char name_fold(char c);
const char *name_folded(struct arena *arena, const char *name);
int name_compare(const char *a, const char *b);
bool name_equal(const char *a, const char *b);
bool name_starts_with(const char *name, const char *prefix);
/* The same for any text, letter for letter. */
bool text_starts_with(const char *text, const char *prefix);

/* Returns the entry of `names` that equals `name`, preferring the exact spelling; or NULL. */
const char *name_find(const string_vec *names, const char *name);

/* Is `name` one of the comma-separated `list`? */
bool name_in_list(const char *name, const char *list);

/* `unit` is NULL for a plain count. */
bool unit_is_time(const char *unit);

/* Each reads the whole of `text` as a number in C syntax. Returns 0, -EINVAL or -ERANGE. */
int text_to_u64(const char *text, uint64_t *value);
int text_to_double(const char *text, double *value);

typedef VEC(unsigned) range_vec;

/* Expands "0-3,8", as the kernel lists CPUs and bits. No member may exceed `limit`. */
int text_to_ranges(struct arena *arena, const char *text, unsigned limit, range_vec *members);
bool ranges_contain(const range_vec *members, unsigned member);
