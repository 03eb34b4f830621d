/*
 * What a process holds on its heap: each block, the sums for each origin, the peak, and how the
 * total went over time. An origin is the call path of an allocation, or just the calling
 * instruction if no stacks are wanted. All of this needs ledger_lock().
 */
#pragma once

#include "translator/thread/thread.h"
#include "translator/tools/heap/blocks.h"

extern struct lock heap_lock;
/* The lock would take a fifth of a hook's time, and is not needed before a second thread starts. */
extern bool heap_is_shared;

void ledger_wait_for_lock(void);

static inline void ledger_lock(void)
{
    if (heap_is_shared && !try_lock(&heap_lock))
        ledger_wait_for_lock();
}

static inline void ledger_unlock(void)
{
    if (heap_is_shared)
        unlock(&heap_lock);
}

/* The blocks that have not been freed. A block's owner is the number of its origin. */
extern struct blocks heap_blocks;

/* Returns the number of the call's origin. */
uint32_t ledger_origin(const struct allocator_call *call);
uint32_t ledger_origin_path(uint32_t origin);

/*
 * Moves the history on by the instructions that the thread has run since the last time. The next
 * three do that first.
 */
void ledger_pass_time(struct thread *thread);

/* Adds a new block, and counts it for the thread. */
void ledger_allocate(struct thread *thread, const struct allocator_call *call, uint64_t address);
/* Puts back a block that ledger_free() has taken, when realloc has failed. */
void ledger_restore(struct thread *thread, struct block block);
/* Returns the block, if there was one at that address. */
struct block ledger_free(struct thread *thread, uint64_t address);

/* The child of a fork holds its parent's blocks, but they are the parent's to count. */
void ledger_after_fork(void);
/* Counts what is still held as never freed, and in a profile writes each origin's sums. */
void ledger_write(struct thread *thread);
