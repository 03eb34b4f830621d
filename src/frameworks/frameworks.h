/* The list of the benchmark frameworks. */
#pragma once

#include "frameworks/framework.h"

/* Returns the names that --benchmarks takes. */
string_vec framework_names(struct arena *arena);

/* Returns the framework with that name, or NULL. */
const struct framework *framework_named(const char *name);

/* Returns the framework whose benchmarks the command runs, or NULL. */
const struct framework *framework_recognise(struct arena *arena, char **command,
                                            char *const *environment);
