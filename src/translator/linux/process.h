/* Threads and processes beginning and ending. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

struct process *process_create(void);

/* fork, vfork, clone and clone3. */
long process_clone(const struct system_call *call);
/* exit and exit_group. It returns only if a signal has to be delivered first. */
long process_exit(const struct system_call *call);

/*
 * Writes the counts of all threads of the process, before it ends or runs another program. Unless
 * another process shares the memory, it keeps engine_lock, so that no thread runs on uncounted.
 * Returns whether it has.
 */
bool process_write_counts(struct thread *thread);
/* The same, and notes the end in the journal. */
void process_end(struct thread *thread);
