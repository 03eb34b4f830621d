/* The way of one thread's accesses through its first-level caches and its TLBs. */
#pragma once

#include "translator/tools/misses/first_level.h"

enum { MAX_PENDING = 256 };

struct caches {
    struct first_level lines, pages;
    struct thread *thread;
    bool has_last_level;
    unsigned sharer_bit;      /* or 0 while other threads are not looked at */
    uint32_t sharing_changes; /* that the lines have taken into account */

    /* Misses that have yet to go to the last level, which is shared and so costs a lock. */
    unsigned pending_count;
    struct entry pending[MAX_PENDING];
};

/* Call it while no thread runs, before the first call of caches_catch_up(). */
void caches_prepare_sharing(void);
/* The bytes that caches_start() needs for the blocks. */
size_t caches_size_of_blocks(void);
/* Both must be zeros, and `blocks` must lie after `caches` in the same mapping. */
void caches_start(struct caches *caches, struct block *blocks, struct thread *thread);

/* Call it before each batch of accesses, once other threads can write what this one holds. */
void caches_catch_up(struct caches *caches);
/* Call it after each batch. */
void caches_finish_pending(struct caches *caches);

/*
 * These take any access, and count its misses. `now` must grow by the size of an entry at least, as
 * each block of an access gets a time of its own.
 */
void caches_use_lines(struct caches *caches, const struct entry *access, uint64_t now);
void caches_use_pages(struct caches *caches, const struct entry *access, uint64_t now);
