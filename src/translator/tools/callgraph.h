/* Follows each thread's calls by its stack pointer, and gives its costs to call paths. */
#pragma once

#include "translator/x86/log_writer.h"

extern struct lock callgraph_lock;

/*
 * These two need callgraph_lock. The first stops at an entry that is for a model, and returns it.
 */
const struct entry *callgraph_read(struct thread *thread, const struct entry *entry,
                                   const struct entry *end);
void callgraph_add(struct thread *thread, int64_t cost);

/* The rest take the lock themselves, and do nothing unless there is a call graph. */

/* `pc` and `stack` are where the signal came; the thread's own are the handler's. */
void callgraph_enter_handler(struct thread *thread, uint64_t pc, uint64_t stack);
void callgraph_leave_handler(struct thread *thread);
/* The thread has loaded %rsp, which was `from`, in order to make a call or not. */
void callgraph_switch(struct thread *thread, uint64_t from, bool is_for_call);
void callgraph_leave_goroutine(struct thread *thread, struct goroutine *goroutine);
/* Its stack has moved by `distance` from the bounds that it still has. */
void callgraph_enter_goroutine(struct thread *thread, struct goroutine *goroutine,
                               uint64_t distance);
/* Gives the current path the cost that it has run up so far. */
void callgraph_settle(struct thread *thread);
void callgraph_reset(struct thread *thread);
void callgraph_write(void);
void callgraph_after_fork(struct thread *thread);
