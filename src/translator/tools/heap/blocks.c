/*
 * A block is found by its start in a hash table. A set that is not searchable has a faster way for
 * small blocks: each 16 bytes of the program's memory have a cell, for the block that starts there.
 * Neighbouring blocks have neighbouring cells, so these miss the cache no more than the program
 * does.
 *
 * To find a block by any of its addresses, a tree of bitmaps leads to the nearest start below: the
 * lowest level has a bit for each address, and each higher one a bit for each word of the level
 * below. No operation depends on a block's size.
 */
#include "translator/tools/heap/blocks.h"

enum { WORD_BITS = 64, LEVELS = 8 };
enum { CELL_SPAN = 16, REGION_SPAN = 256 << 10, CELL_OWNERS = 1 << 22, CELL_SIZES = (1 << 10) - 1 };

/* The cell of a block that does not fit one. */
#define IN_TABLE UINT32_MAX

static uint64_t region_key(uint64_t start)
{
    return start / REGION_SPAN + 1;
}

/* Returns NULL if the start lies between two cells, or its region has none. */
static inline uint32_t *cell_at(const struct blocks *blocks, uint64_t start)
{
    uint32_t *cells =
        start % CELL_SPAN ? NULL : pointer(table_get(&blocks->regions, region_key(start)));

    return cells ? &cells[start % REGION_SPAN / CELL_SPAN] : NULL;
}

static inline bool fits_cell(struct block block)
{
    return block.size < CELL_SIZES && block.owner < CELL_OWNERS;
}

static inline uint32_t cell_of(struct block block)
{
    return (uint32_t)block.size * CELL_OWNERS + block.owner;
}

/* Owners count from 1, so that no block's cell or value is 0. */
static inline struct block unpack(uint64_t start, uint64_t value, uint64_t owners)
{
    return (struct block){value ? start : 0, value / owners, (uint32_t)(value % owners)};
}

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

static struct block block_at(const struct blocks *blocks, uint64_t start)
{
    const uint32_t *cell = cell_at(blocks, start);

    if (cell && *cell != IN_TABLE)
        return unpack(start, *cell, CELL_OWNERS);
    return unpack(start, start ? table_get(&blocks->by_start, start_key(start)) : 0, MAX_OWNERS);
}

static __attribute__((noinline)) struct block remove_any(struct blocks *blocks, uint64_t start)
{
    struct block block = block_at(blocks, start);
    uint32_t *cell = cell_at(blocks, start);

    if (!block.start)
        return block;
    if (!cell || *cell == IN_TABLE)
        table_remove(&blocks->by_start, start_key(start));
    if (cell)
        *cell = 0;
    if (blocks->is_searchable)
        unmark_start(&blocks->start_bits, start);
    return block;
}

static __attribute__((noinline)) struct block add_any(struct blocks *blocks, struct block block)
{
    struct block replaced = remove_any(blocks, block.start);

    if (block.start % CELL_SPAN == 0 && !blocks->is_searchable)
        table_object_at(&blocks->regions, region_key(block.start),
                        REGION_SPAN / CELL_SPAN * sizeof(uint32_t));

    uint32_t *cell = cell_at(blocks, block.start);
    if (cell)
        *cell = fits_cell(block) ? cell_of(block) : IN_TABLE;
    if (!cell || *cell == IN_TABLE)
        *table_at(&blocks->by_start, start_key(block.start)) =
            (uint64_t)block.size * MAX_OWNERS + block.owner;
    if (blocks->is_searchable)
        mark_start(&blocks->start_bits, block.start);
    return replaced;
}

struct block blocks_add(struct blocks *blocks, struct block block)
{
    uint32_t *cell = cell_at(blocks, block.start);

    if (!cell || *cell || !fits_cell(block))
        return add_any(blocks, block);
    *cell = cell_of(block);
    return (struct block){0};
}

struct block blocks_remove(struct blocks *blocks, uint64_t start)
{
    uint32_t *cell = cell_at(blocks, start);

    if (!cell || *cell == IN_TABLE)
        return remove_any(blocks, start);

    struct block block = unpack(start, *cell, CELL_OWNERS);
    *cell = 0;
    return block;
}

struct block blocks_around(const struct blocks *blocks, uint64_t address)
{
    uint64_t start = start_below(&blocks->start_bits, address + 1);
    struct block block = block_at(blocks, start);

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
