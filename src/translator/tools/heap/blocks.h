/* A set of blocks of the program's memory that do not overlap, each with a number for its owner. */
#pragma once

#include "translator/base/memory.h"

enum { MAX_OWNERS = 1 << 24 };

struct block {
    uint64_t start; /* or 0 if it stands for none */
    uint64_t size : 40, owner : 24;
};

/* Of a block of a tebibyte or more, only so much is known. */
static inline struct block block_of(uint64_t start, uint64_t size, uint32_t owner)
{
    return (struct block){start, MIN(size, UINT64_MAX / MAX_OWNERS), owner};
}

/* All zeros is an empty one. */
struct blocks {
    bool is_searchable;   /* blocks_around() will be used, which makes each change dearer */
    struct table regions; /* from a stretch of addresses to its cells */
    struct table by_start;
    struct table start_bits;
};

/* Returns the block that it has replaced at the same start, if any. */
struct block blocks_add(struct blocks *blocks, struct block block);
/* Removes the block that starts there, and returns it. */
struct block blocks_remove(struct blocks *blocks, uint64_t start);

/* These two need a set that is searchable. */
struct block blocks_around(const struct blocks *blocks, uint64_t address);
/* A block that reaches into the range keeps its parts outside. */
void blocks_clear_range(struct blocks *blocks, uint64_t start, uint64_t end);
