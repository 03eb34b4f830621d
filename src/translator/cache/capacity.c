#include "translator/cache/capacity.h"

#include "translator/base/memory.h"
#include "translator/cache/code_cache.h"
#include "translator/cache/pages.h"

static void (*save_counts)(void);
static bool is_lost;

static bool has_room(void)
{
    return cache_has_room() && pages_make_room();
}

bool capacity_start(void (*before_emptying)(void))
{
    save_counts = before_emptying;
    return cache_start() && has_room();
}

static bool is_within_reach(uint64_t base, uint64_t start, uint64_t end)
{
    return start < base + CODE_SIZE && end > base;
}

/* Goes to a place that is clear of the range. Without memory there, the cache is lost for good. */
static void move_away(uint64_t start, uint64_t end)
{
    const uint64_t near[] = {CODE_BASE, SECOND_CODE_BASE};
    uint64_t base = LAST_CODE_BASE;

    for (size_t i = ARRAY_SIZE(near); i--;)
        if (!is_within_reach(near[i], start, end) && memory_is_free(near[i], CODE_SIZE))
            base = near[i];
    cache_empty();
    is_lost = !cache_move(base);
}

void cache_give_way(uint64_t start, uint64_t end, bool keeps_clear)
{
    if (is_lost || memory_is_set_aside(start, end))
        return;
    if (keeps_clear ? is_within_reach((uint64_t)cache.code, start, end)
                    : cache_has_mapped(start, end))
        move_away(start, end);
}

bool engine_owns(uint64_t address)
{
    return memory_is_fixed(address, address + 1) || cache_has_mapped(address, address + 1);
}

bool cache_make_room(void)
{
    if (is_lost || has_room())
        return !is_lost;
    if (cache_is_blocked())
        move_away(0, 0);
    else
        cache_empty();
    return !is_lost && has_room();
}

void cache_empty(void)
{
    cache_stop_threads();
    save_counts();
    pages_clear();
    cache_clear();
}
