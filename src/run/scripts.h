/* Has Python, Node and Java name their code for --scripts, and removes the maps that they write. */
#pragma once

#include <time.h>

#include "simulate/launch.h"

/*
 * Adds the runtimes' variables to the command's environment, so that they also reach a runtime that
 * a wrapper starts.
 */
void scripts_ask_for_names(struct arena *arena, struct child_options *child);

/* Does the same, and has --inside mean the functions of a script. */
void scripts_prepare_simulation(struct arena *arena, const struct plan *plan,
                                struct child_options *child, struct sim_settings *settings);

/* Has Python take each object from malloc, unless the user has chosen its allocator. */
void scripts_show_objects(struct arena *arena, struct child_options *child);

/* Says what a profile of the heap lacks in that runtime, or returns NULL. */
const char *scripts_unseen_heap(enum runtime runtime, bool python_uses_malloc);
bool scripts_python_uses_malloc(struct arena *arena, const struct child_options *child);

/* Tells whether the user's own variable has Python name its functions. */
bool scripts_python_writes_map(struct arena *arena, const struct child_options *child);

/* Each removes only what was written since `began`. */
void scripts_remove_map(pid_t pid, struct timespec began);
void scripts_remove_maps(struct journal journal, struct timespec began);
