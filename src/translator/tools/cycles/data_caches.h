/*
 * The way from a load or a store to memory, as sim-cycles has it: three levels of cache, a TLB and
 * a prefetcher. Threads share the third level. All times are in ticks of the thread's pipeline.
 *
 * Nearly every access hits, so a hit changes nothing, and is found by one comparison in `usable`.
 * The first level therefore drops a set's oldest line, where the others drop the least used.
 */
#pragma once

#include "translator/tools/cycles/contention.h"
#include "translator/tools/cycles/costs.h"
#include "translator/tools/cycles/runs.h"
#include "translator/tools/cycles/tag_set.h"
#include "translator/tools/sharing.h"

enum { L1_SETS = CORE_L1_LINES / WAYS, USABLE_LINES = 65536, RECENT_MISSES = 8, ARRIVALS = 256 };

enum { NEAR_PAGES = 1024, MISS_MARKS = 2048 };

/* A line of the first level. */
struct line {
    uint32_t number;
    uint32_t serial;  /* of the miss that brought it in */
    uint64_t arrival; /* when its data comes, or came */
};

/* What is known to cause no fault in a page. */
enum page_rights { MAY_PREFETCH, MAY_READ, MAY_WRITE };

/* A page in the first level of the TLB, with what a miss needs to know of it. */
struct near_page {
    uint32_t number;
    uint16_t first_set; /* of its lines, in the last level of cache */
    uint8_t rights;
};

/* All zeros is empty. */
struct data_caches {
    /*
     * The log's words for the accesses that hit in the first level at no cost, divided by the size
     * of a line. So a line has one for reading and one for writing. Each is left out while such an
     * access could fault, or take the line from another thread.
     */
    uint32_t usable[USABLE_LINES];
    struct line lines[L1_SETS][WAYS];
    uint8_t line_tags[L1_SETS][WAYS]; /* a byte of each line's number, so that one test finds it */
    uint8_t oldest_ways[L1_SETS];
    uint32_t miss_count;
    uint16_t miss_marks[MISS_MARKS];    /* the last `serial` of any line with these low bits */
    uint64_t missed[2 * RECENT_MISSES]; /* the addresses of the last misses, in a ring, twice */
    uint64_t next_transfer;             /* the earliest time at which another line can come */
    uint64_t least_ticks;               /* that all misses so far take, however they overlap */
    struct arrival {
        uint64_t number, time;
    } arrivals[ARRIVALS]; /* of the lines that loads have lately missed */

    /* What `usable` and `near_pages` have taken into account. */
    uint32_t page_generation, sharing_changes;
    unsigned sharer_bit; /* or 0 while the process has one thread */

    struct contention contention;
    struct near_page near_pages[NEAR_PAGES]; /* by their low bits */
    struct tag_set l2[CORE_L2_LINES / WAYS], tlb[CORE_TLB_PAGES / WAYS];
};

/* Maps what all threads share, here and in page_use.h. Call it while no thread runs. */
void data_caches_start(void);

/* What `usable` has for a word of the log. Lines that are 256 GiB apart are taken for one. */
static inline uint32_t usable_key(uint64_t word)
{
    return (uint32_t)(word / LINE_SIZE);
}

/* For the log's word for an address. */
static inline bool data_caches_hit(const struct data_caches *caches, uint64_t word)
{
    return caches->usable[usable_key(word) % USABLE_LINES] == usable_key(word);
}

/* Makes a word that is no address hit for a while. */
static inline void data_caches_let_pass(struct data_caches *caches, uint64_t word)
{
    caches->usable[usable_key(word) % USABLE_LINES] = usable_key(word);
}

static inline size_t arrival_slot(uint64_t number)
{
    return slot_of(number, ARRIVALS);
}

/* When a load from `address` had its data, if that missed lately. Otherwise 0. */
static inline uint64_t data_caches_arrival(const struct data_caches *caches, uint64_t address)
{
    const struct arrival *arrival = &caches->arrivals[arrival_slot(address / LINE_SIZE)];

    return arrival->time & -(uint64_t)(arrival->number == address / LINE_SIZE);
}

/*
 * Any access that is no hit. It was issued at `now`, and has its address at `start`. Returns when
 * its data has come, or for a store or a prefetch when the core can go on; or 0 if nothing waits.
 */
uint64_t data_caches_access(struct data_caches *caches, uint64_t address, enum access access,
                            uint64_t now, uint64_t start, struct costs *costs);
/* The same without the timing. `now` only has to move on. */
void data_caches_touch(struct data_caches *caches, uint64_t address, enum access access,
                       uint64_t now, struct costs *costs);
/* The kernel has written [start, end). */
void data_caches_kernel_writes(struct data_caches *caches, uint64_t start, uint64_t end,
                               struct costs *costs);
/* Call it before each batch of accesses, for the pages released and the lines taken meanwhile. */
void data_caches_catch_up(struct data_caches *caches, const struct thread *thread);
