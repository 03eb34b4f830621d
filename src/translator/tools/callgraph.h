/*
 * Follows each thread's calls by its stack pointer, and gives its costs to call paths.
 *
 * Translated code logs each call, each return and each jump to another function. Reading those
 * moves the thread along a stack of frames (call_stack.h) and through a tree (call_tree.h), both of
 * which are its own. Threads share only the edges (call_edges.h) and the stacks that none is on.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool callgraph_tool;

/* These three are for translating, and need engine_lock. */

/* Whether a jump from `step` to `address` leaves its function, or may. */
bool callgraph_leaves_function(const struct step *step, uint64_t address);
/* Returns the size of the code around `step` that is all one function's, or 0. Sets its start. */
uint64_t callgraph_function_around(const struct step *step, uint64_t *start);
/* The `info` of a struct call_entry for the step. */
uint32_t callgraph_entry_info(const struct step *step, enum flow flow);

/* Adds to the cost of the thread's present call path, as the thread reads its log. */
void callgraph_add(struct thread *thread, int64_t cost);

/*
 * Returns the id of a SIM_PATH record for the thread's present stack. That is never folded, and
 * holds after a fork too. The thread itself must call this, as it reads its log or once it has.
 */
uint32_t callgraph_path_id(struct thread *thread);
