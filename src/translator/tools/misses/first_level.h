/*
 * A thread's first-level caches, or its TLBs: one for data and one for code. Nearly every access
 * hits, so a hit is made cheap. A table of hints leads to its block with no search, and marking the
 * block's use needs no branch.
 */
#pragma once

#include "translator/tools/log.h"

enum { HINTS = 1 << 16 };

/* A line or a page. It is empty while `last_use` is 0. */
struct block {
    uint64_t number, last_use;
    /* An access whose `info` has one of these bits is no plain hit, because of other threads. */
    uint32_t guarded_info;
};

struct first_level {
    /* It matches no access. The hints lead here at first. */
    struct block none;
    struct sim_geometry shapes[2]; /* for data, and for code */
    struct block *blocks[2];
    unsigned shift;
    /* By a number's low bits: the distance from `none` to the block that last held such a one. */
    uint32_t hints[HINTS];
};

/* `blocks` must be zeros, lie after `level`, and have room for both caches. Returns their end. */
static inline struct block *first_level_start(struct first_level *level, struct block *blocks,
                                              struct sim_geometry for_data,
                                              struct sim_geometry for_code)
{
    level->none.number = UINT64_MAX;
    level->shapes[0] = for_data;
    level->shapes[1] = for_code;
    level->blocks[0] = blocks;
    level->blocks[1] = blocks + (size_t)for_data.sets * for_data.ways;
    level->shift = (unsigned)__builtin_ctz(for_data.block);
    return level->blocks[1] + (size_t)for_code.sets * for_code.ways;
}

/* The block that most likely holds `number`. It is empty only if it is `none`. */
static inline struct block *first_level_guess(struct first_level *level, uint64_t number)
{
    return (struct block *)((char *)level + level->hints[number % HINTS]);
}

static ALWAYS_INLINE struct block *search_ways(struct block *set, unsigned ways, uint64_t number)
{
    uint64_t least = UINT64_MAX;
    struct block *oldest = set;

#pragma GCC unroll 8
    for (struct block *block = set; block < set + ways; block++) {
        if (RARE(block->number == number))
            return block;
        oldest = block->last_use < least ? block : oldest;
        least = MIN(least, block->last_use);
    }
    return oldest;
}

/* Returns the block that holds `number`, or else the least recently used one of its set. */
static ALWAYS_INLINE struct block *first_level_search(const struct first_level *level,
                                                      uint64_t number, bool is_code)
{
    struct sim_geometry shape = level->shapes[is_code];
    struct block *set = level->blocks[is_code] + (number & (shape.sets - 1)) * shape.ways;

    /* The usual numbers of ways have loops of their own, which the compiler unrolls. */
    if (shape.ways == 8)
        return search_ways(set, 8, number);
    if (shape.ways == 4)
        return search_ways(set, 4, number);
    return search_ways(set, shape.ways, number);
}

/* Has `block`, as first_level_search() gave it, hold `number`. Returns whether that is a miss. */
static inline bool first_level_fill(struct first_level *level, struct block *block, uint64_t number,
                                    uint64_t now)
{
    bool has_missed = (block->number != number) | !block->last_use;

    *block = (struct block){number, now};
    level->hints[number % HINTS] = (uint32_t)((char *)block - (char *)level);
    return has_missed;
}
