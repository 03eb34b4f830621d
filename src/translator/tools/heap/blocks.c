/*
 * A block is found by its start in a hash table. To find it by any of its addresses, a tree of
 * bitmaps leads to the nearest start below: the lowest level has a bit for each address, and each
 * higher one a bit for each word of the level below. No operation depends on a block's size.
 */
#include "translator/tools/heap/blocks.h"

enum { WORD_BITS = 64, LEVELS = 8, MOST_SPARE_ROOM = 1 << 16 };

/* Blocks that lie side by side get places side by side, as a key's top byte has little say. */
static uint64_t start_key(uint64_t start)
{
    return start / 32 | start % 32 << 56;
}

static uint64_t word_key(unsigned level, uint64_t position)
{
    return position / WORD_BITS | (uint64_t)(level + 1) << 56;
}

static uint64_t bit_of(uint64_t position)
{
    return UINT64_C(1) << position % WORD_BITS;
}

static void mark_start(struct table *bits, uint64_t position)
{
    for (unsigned level = 0; level < LEVELS; level++, position /= WORD_BITS) {
        uint64_t *word = table_at(bits, word_key(level, position)), before = *word;

        *word |= bit_of(position);
        if (before)
            return;
    }
}

static void unmark_start(struct table *bits, uint64_t position)
{
    for (unsigned level = 0; level < LEVELS; level++, position /= WORD_BITS) {
        uint64_t *word = table_at(bits, word_key(level, position));

        *word &= ~bit_of(position);
        if (*word)
            return;
        table_remove(bits, word_key(level, position));
    }
}

/* The highest start below `position`, or 0. */
static uint64_t start_below(const struct table *bits, uint64_t position)
{
    unsigned level = 0;
    uint64_t word;

    while (!(word = table_get(bits, word_key(level, position)) & (bit_of(position) - 1))) {
        if (++level == LEVELS)
            return 0;
        position /= WORD_BITS;
    }
    position = position - position % WORD_BITS + (WORD_BITS - 1 - __builtin_clzll(word));
    while (level--) {
        position *= WORD_BITS;
        position += WORD_BITS - 1 - __builtin_clzll(table_get(bits, word_key(level, position)));
    }
    return position;
}

/* Owners count from 1, so that no value in the table is 0. */
static struct block unpack(uint64_t start, uint64_t value)
{
    return (struct block){value ? start : 0, value / MAX_OWNERS, (uint32_t)(value % MAX_OWNERS)};
}

struct block blocks_add(struct blocks *blocks, struct block block)
{
    /* Spare room shortens the runs that a removal goes through, but much of it is slow to clear. */
    table_reserve(&blocks->by_start, MIN(blocks->by_start.count / 2, MOST_SPARE_ROOM));

    uint64_t *value = table_at(&blocks->by_start, start_key(block.start));
    struct block replaced = unpack(block.start, *value);

    *value = (uint64_t)block.size * MAX_OWNERS + block.owner;
    if (blocks->is_searchable)
        mark_start(&blocks->start_bits, block.start);
    return replaced;
}

struct block blocks_remove(struct blocks *blocks, uint64_t start)
{
    struct block block = unpack(start, table_remove(&blocks->by_start, start_key(start)));

    if (block.start && blocks->is_searchable)
        unmark_start(&blocks->start_bits, start);
    return block;
}

struct block blocks_around(const struct blocks *blocks, uint64_t address)
{
    uint64_t start = start_below(&blocks->start_bits, address + 1);
    struct block block = unpack(start, start ? table_get(&blocks->by_start, start_key(start)) : 0);

    return address - start < block.size ? block : (struct block){0};
}

void blocks_clear_range(struct blocks *blocks, uint64_t start, uint64_t end)
{
    struct block first = blocks_around(blocks, start), last = blocks_around(blocks, end);

    if (last.start && last.start < end)
        blocks_add(blocks, (struct block){end, last.start + last.size - end, last.owner});
    if (first.start && first.start < start)
        blocks_add(blocks, (struct block){first.start, start - first.start, first.owner});
    while ((end = start_below(&blocks->start_bits, end)) >= MAX(start, 1))
        blocks_remove(blocks, end);
}
