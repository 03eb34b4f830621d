/* Threads and processes beginning and ending. */
#pragma once

#include "translator/thread/thread.h"

struct process *process_create(void);

/* fork, vfork, clone and clone3. */
long process_clone(struct thread *thread, long number, const uint64_t *arguments);
/* Called by gate_clone in the child. */
_Noreturn void thread_begin(struct thread *thread, uint64_t stack);
/* exit and exit_group. It returns only if a signal has to be delivered first. */
long process_exit(struct thread *thread, long number, long status);

/*
 * Writes the counts of all threads of the process, before it ends or runs another program. Unless
 * another process shares the memory, it keeps engine_lock, so that no thread runs on uncounted.
 * Returns whether it has.
 */
bool process_write_counts(struct thread *thread);
/* The same, and notes the end in the journal. */
void process_end(struct thread *thread);
