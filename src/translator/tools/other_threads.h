/*
 * What the other threads of a process do while one is in a function of --inside, as in a pool that
 * works for it.
 *
 * Once a process has a second thread, its code outside the functions is counted too, apart. Each
 * time a thread comes to the engine, it keeps that count if another has been inside since its last
 * time. Where threads take turns, that is exact. Where they run in parallel, the first entries and
 * returns bring all threads to the engine; after those, only their system calls do.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool other_threads_tool;

/* The thread calls the first before it leaves the cache, and the second before it goes back. */
void other_threads_leave_cache(struct thread *thread);
void other_threads_resume(struct thread *thread);

/* These two need engine_lock. `entered` is NULL at a return. */
bool other_threads_want_hooks(void);
void other_threads_pass_hook(struct thread *thread, const struct sim_range *entered);
