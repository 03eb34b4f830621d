/* What differs between the conditions of two runs, and so may explain a change in their counts. */
#pragma once

#include "result/result.h"

/*
 * Adds a warning for each of the engine, the environment, the libraries, the CPU and the formulas
 * that is not the same. `old_name` is what the first result is called, such as "the baseline".
 */
void warn_of_other_conditions(struct arena *arena, const struct result *older, const char *old_name,
                              const struct result *newer, string_vec *warnings);

/* Did two simulators run them, or one that showed two CPUs? */
bool engines_differ(const struct run_info *a, const struct run_info *b);

/* Returns the rise in `before`, as a share of it, that the engine alone can cause. */
double engine_tolerance(const struct result *older, const struct value *before,
                        const struct result *newer);

/* Returns the functions that --inside named, as one text; or NULL if there are none. */
const char *inside_text(struct arena *arena, const struct run_info *run);

/* Are both NULL, or the same text? */
bool texts_equal(const char *a, const char *b);
bool lists_equal(const string_vec *a, const string_vec *b);

/* Returns those of `names` that are not among `others`. */
string_vec names_not_in(struct arena *arena, const string_vec *names, const string_vec *others);

/* Returns the names with commas between them, as many as a message has room for; or NULL. */
const char *names_text(struct arena *arena, const string_vec *names);
