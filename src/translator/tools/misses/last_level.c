#include "translator/tools/misses/last_level.h"

#include "translator/base/memory.h"

enum { WAYS_AT_ONCE = 8 };

struct lock last_level_lock;

/* For each set, the numbers of its lines with the newest first. They are inverted, so 0 is none. */
static uint64_t *lines;
static const struct sim_geometry *const shape = &settings.caches[SIM_LL];
static unsigned line_shift;

void last_level_start(void)
{
    if (lines)
        return;
    line_shift = (unsigned)__builtin_ctz(shape->block);
    lines = memory_map_or_end((size_t)shape->sets * shape->ways * sizeof(*lines));
}

static uint64_t *set_of(uint64_t number)
{
    return lines + (number & (shape->sets - 1)) * shape->ways;
}

void last_level_prepare(const struct entry *access)
{
    __builtin_prefetch(set_of(access->value >> line_shift));
}

/*
 * Moves each line on by one way, up to the one that is `wanted`, and returns whether that was
 * there. It has no branch, as the host cannot predict where a line is.
 */
static ALWAYS_INLINE bool move_on(uint64_t *ways, size_t count, uint64_t wanted,
                                  uint64_t *displaced)
{
    uint64_t moves = UINT64_MAX;

#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        uint64_t line = ways[i];

        ways[i] = line ^ ((line ^ *displaced) & moves);
        moves &= -(uint64_t)(line != wanted);
        *displaced = line;
    }
    return !moves;
}

/* Makes the line the newest of its set, and returns whether it was there. */
static inline bool use_line(uint64_t number)
{
    uint64_t *ways = set_of(number), displaced = ~number;
    size_t left = shape->ways;

    for (; left >= WAYS_AT_ONCE; left -= WAYS_AT_ONCE, ways += WAYS_AT_ONCE)
        if (move_on(ways, WAYS_AT_ONCE, ~number, &displaced))
            return true;
    return move_on(ways, left, ~number, &displaced);
}

bool last_level_misses(const struct entry *access)
{
    uint64_t number = (access->value & ~CODE_MARK) >> line_shift;
    uint64_t last = ((access->value & ~CODE_MARK) + entry_size(access->info) - 1) >> line_shift;
    bool has_missed = false;

    do
        has_missed |= !use_line(number);
    while (RARE(number++ < last));
    return has_missed;
}
