/*
 * The way from a load or a store to memory, as sim-cycles has it: three levels of cache, a TLB and
 * a prefetcher. Threads share the third level. All times are in ticks of the thread's pipeline.
 */
#pragma once

#include "translator/tools/cycles/costs.h"
#include "translator/tools/sharing.h"

enum { LINE_SHIFT = 6, LINE_SIZE = 1 << LINE_SHIFT, WAYS = 8 };
enum { LINE_HINT_BITS = 12, RECENT_MISSES = 8 };

enum access { ACCESS_LOAD, ACCESS_STORE, ACCESS_UPDATE, ACCESS_PREFETCH };

/* A line of the first level. */
struct line {
    uint64_t number;
    uint64_t written_number; /* the same, once it has been written: its page needs no more checks */
    uint64_t last_use;
    uint64_t arrival; /* when its data comes, or came */
};

/* All zeros is empty. */
struct data_caches {
    struct line lines[CORE_L1_LINES];
    uint16_t hints[1 << LINE_HINT_BITS];  /* by a hash of its number, where a line was last put */
    uint32_t miss_serials[CORE_L1_LINES]; /* which miss brought each line in */
    uint32_t miss_count, page_generation;
    uint64_t missed[RECENT_MISSES]; /* the addresses of the last misses, in a ring */
    uint64_t next_transfer;         /* the earliest time at which another line can come */
    /* For each set, its tags with the newest first. */
    uint32_t l2[CORE_L2_LINES], tlb[CORE_TLB_PAGES];
};

extern struct sharers data_caches_sharers;

static inline uint16_t *data_caches_hint(struct data_caches *caches, uint64_t number)
{
    return &caches->hints[(uint32_t)number * UINT32_C(0x9e3779b1) >> (32 - LINE_HINT_BITS)];
}

/*
 * Any access that the hint does not settle. It was issued at `now`, and has its address at `start`.
 * Returns when it is over: for a store, when the core can go on.
 */
uint64_t data_caches_access(struct data_caches *caches, uint64_t address, enum access access,
                            uint64_t now, uint64_t start, struct costs *costs);
/* The same, for a line that another thread has written. */
uint64_t data_caches_take_line(struct data_caches *caches, uint64_t address, enum access access,
                               uint64_t now, uint64_t start, struct costs *costs);
/* The kernel has written [start, end). */
void data_caches_kernel_writes(struct data_caches *caches, uint64_t start, uint64_t end,
                               struct costs *costs);
/* Call it before each batch of accesses, so that pages which were released fault again. */
void data_caches_notice_releases(struct data_caches *caches);
