/*
 * The models of caches and TLBs, and the reading of the log that feeds all models. Caches are
 * set-associative, least recently used and write-allocate, without prefetching. Threads share the
 * last level; all else is each thread's own.
 */
#pragma once

#include "translator/cache/code_cache.h"

/* Sets up for the quantities that are now wanted. */
void models_prepare(void);
/* Empties a new thread's models. */
void models_reset(struct thread *thread);
void models_after_fork(void);

/* The size of the blocks in which code must be logged, or 0 if it need not be. */
uint64_t models_fetch_size(void);
/* The smaller of a line and a page. */
uint64_t models_data_block_size(void);
bool models_need_data(void);
bool models_need_branches(void);

/* These two are for the thread itself, while it is in the cache. */
void models_read_log(struct thread *thread);
/* The accesses of a repeated string instruction that has just done so many elements. */
void models_repeat(struct thread *thread, const struct step *step, uint64_t elements);
