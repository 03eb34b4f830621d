/*
 * The counts of each function, when --inside names several. One that runs within another is counted
 * in both. At each entry and return, what the thread has counted since the last one goes to the set
 * of functions that were running; hwcount adds up the sets.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool inside_rows_tool;

/* Puts a thread that starts inside in those functions for good. */
void inside_rows_inherit(struct thread *thread, uint64_t running);

/* `entered` is NULL at a return. It needs engine_lock. */
void inside_rows_pass_hook(struct thread *thread, const struct sim_range *entered);
