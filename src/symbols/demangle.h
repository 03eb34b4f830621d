/* Turns the symbols of C++ and Rust into the names that their programmers wrote. */
#pragma once

#include "base/arena.h"

/* Returns a copy of the symbol without its version, demangled if it is mangled. */
const char *demangle(struct arena *arena, const char *symbol);

/* Replaces template arguments and parameters with an ellipsis, for a table. */
const char *name_abbreviated(struct arena *arena, const char *name);
const char *name_abbreviated_if_long(struct arena *arena, const char *name);

/* Drops the return type, the parameters, and a compiler's suffix such as ".part.0". */
const char *name_without_parameters(struct arena *arena, const char *name);

/*
 * Tells whether a user's pattern, in which `*` is wild, means this demangled name. The pattern may
 * leave out the parameters and the template arguments.
 */
bool name_matches_pattern(const char *name, const char *pattern);
