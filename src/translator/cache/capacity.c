#include "translator/cache/capacity.h"

#include "translator/cache/code_cache.h"
#include "translator/cache/pages.h"

static void (*save_counts)(void);

static bool has_room(void)
{
    return cache_has_room() && pages_make_room();
}

bool capacity_start(void (*before_emptying)(void))
{
    save_counts = before_emptying;
    return cache_start() && has_room();
}

bool cache_make_room(void)
{
    if (has_room())
        return true;
    cache_empty();
    return has_room();
}

void cache_empty(void)
{
    cache_stop_threads();
    save_counts();
    pages_clear();
    cache_clear();
}
