/* Follows each thread's calls by its stack pointer, and gives its costs to call paths. */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool callgraph_tool;

/* Whether a jump from `step` to `address` leaves its function. Needs engine_lock. */
bool callgraph_leaves_function(const struct step *step, uint64_t address);

/* The rest need the tool's lock, which is held while the log is read. */

/* Stops at the first entry that is for another tool, and returns it. */
const struct entry *callgraph_read(struct thread *thread, const struct entry *entry,
                                   const struct entry *end);
/* Adds to the cost of the thread's present call path. */
void callgraph_add(struct thread *thread, int64_t cost);
