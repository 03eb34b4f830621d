/*
 * Which pages a process has used. A private page costs a fault and takes memory when it is first
 * written, and keeps that memory until it is unmapped or discarded.
 */
#pragma once

#include "translator/base/runtime.h"
#include "translator/tools/cycles/costs.h"

#define CHUNK_SPAN (1024 * MIB)
#define ADDRESS_LIMIT (UINT64_C(1) << 48)

/* A page's state. From USE_WRITTEN up, it tells after how many forks the page was last written. */
enum { USE_NONE, USE_READ, USE_WRITTEN_SHARED, USE_WRITTEN };

extern uint8_t **page_use_chunks; /* each has its pages' states */
extern uint8_t page_use_written_state;

/* Call it once, before any page is looked up or noted. */
void page_use_start(void);

static inline uint8_t page_use_state(uint64_t address)
{
    const uint8_t *chunk =
        __atomic_load_n(&page_use_chunks[address % ADDRESS_LIMIT / CHUNK_SPAN], __ATOMIC_ACQUIRE);

    return chunk ? __atomic_load_n(&chunk[address % CHUNK_SPAN / PAGE], __ATOMIC_RELAXED)
                 : USE_NONE;
}

static inline bool page_use_is_writable(uint8_t state)
{
    return (state == page_use_written_state) | (state == USE_WRITTEN_SHARED);
}

/* The functions take it themselves. */
extern struct lock page_use_lock;
/* Goes up whenever a page that was written could fault again. */
extern uint32_t page_use_generation;

/* Each returns whether it was the first such use of the page around `address`. */
bool page_use_read(uint64_t address, struct costs *costs);
bool page_use_write(uint64_t address, struct costs *costs);

/* These take addresses that are multiples of a page. */
void page_use_release(uint64_t start, uint64_t end);
void page_use_share(uint64_t start, uint64_t end);
void page_use_move(uint64_t from, uint64_t old_size, uint64_t to, uint64_t new_size);
/* The pages are released, and stay shared if they were. */
void page_use_discard(uint64_t start, uint64_t end);

/* How many private pages the process has written and still holds. */
uint64_t page_use_held_pages(void);
/* In the child, each page faults once more, to be copied. */
void page_use_after_fork(void);
