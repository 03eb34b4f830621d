#include "translator/tools/misses/last_level.h"

#include "translator/base/memory.h"

struct lock last_level_lock;

/* For each set, the numbers of its lines with the newest first. They are inverted, so 0 is none. */
static uint64_t *lines;
static struct sim_geometry shape;
static unsigned line_shift;

void last_level_start(void)
{
    if (lines)
        return;
    shape = settings.caches[SIM_LL];
    line_shift = (unsigned)__builtin_ctz(shape.block);
    lines = memory_map_or_end((size_t)shape.sets * shape.ways * sizeof(*lines));
}

static uint64_t *set_of(uint64_t number)
{
    return lines + (number & (shape.sets - 1)) * shape.ways;
}

void last_level_prepare(const struct entry *access)
{
    __builtin_prefetch(set_of(access->value >> line_shift));
}

bool last_level_misses(const struct entry *access)
{
    uint64_t number = (access->value & ~CODE_MARK) >> line_shift;
    uint64_t last = ((access->value & ~CODE_MARK) + entry_size(access->info) - 1) >> line_shift;
    bool has_missed = false;

    do {
        uint64_t *way = set_of(number), *end = way + shape.ways;
        uint64_t displaced = ~number;

        do {
            uint64_t next = *way;

            *way++ = displaced;
            displaced = next;
        } while (displaced != ~number && way < end);
        has_missed |= displaced != ~number;
    } while (number++ < last);
    return has_missed;
}
