/* Judges each benchmark of a framework as if it were a command of its own. */
#pragma once

#include "check/choose_options.h"

/* Returns the result of one row of `whole`. The two share their values. */
struct result framework_split(const struct result *whole, const struct row *benchmark);

/* Adds a result of framework_split() to `whole`, which starts zeroed, as the row `name`. */
void framework_join(struct arena *arena, struct result *whole, const char *name,
                    const struct result *benchmark);

/*
 * Returns the task for one benchmark of the command. `baseline` is its own, or NULL. If a limit of
 * 'none' names it, the task has no baseline.
 */
struct check_task framework_task(struct arena *arena, const struct check_task *whole,
                                 const char *name, const struct result *baseline);

/* As check_conclude(), for a result with benchmarks. Its findings name them as their regions. */
int framework_conclude(struct arena *arena, const struct check_task *task,
                       struct check_result *checked, struct error *error);
