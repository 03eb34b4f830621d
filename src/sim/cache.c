#include "sim/cache.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcassert.h>

#include "sim/tally.h"

struct cache caches[SIM_CACHES];

static void *allocate(SizeT size)
{
#if VALGRIND_SHADOW_ALLOC_GIVES_SYSRES
    SysRes result = VG_(am_shadow_alloc)(size);

    return sr_isError(result) ? NULL : (void *)sr_Res(result);
#else
    return VG_(am_shadow_alloc)(size);
#endif
}

static void prepare(enum sim_cache which, Bool is_needed)
{
    struct cache *cache = &caches[which];

    if (!is_needed || cache->newest)
        return;
    cache->shift = (UInt)__builtin_ctz(cache->shape.block);
    cache->newest = allocate(sizeof(ULong) * cache->shape.sets * cache->shape.ways);
    tl_assert(cache->newest);
    cache->older = cache->newest + cache->shape.sets;
}

void caches_prepare(void)
{
    /* Code and data share the last level, so either's misses depend on both. */
    Bool has_last = tally_wants(SIM_LL_FETCH_MISSES, SIM_LL_STORE_MISSES);

    prepare(SIM_L1I, has_last || tally_wants(SIM_L1_FETCH_MISSES, SIM_L1_FETCH_MISSES));
    prepare(SIM_L1D, has_last || tally_wants(SIM_L1_LOAD_MISSES, SIM_L1_STORE_MISSES));
    prepare(SIM_LL, has_last);
    prepare(SIM_ITLB, tally_wants(SIM_TLB_FETCH_MISSES, SIM_TLB_FETCH_MISSES));
    prepare(SIM_DTLB, tally_wants(SIM_TLB_LOAD_MISSES, SIM_TLB_STORE_MISSES));
}

static inline Bool misses_block(const struct cache *cache, ULong block)
{
    ULong set = block & (cache->shape.sets - 1);
    ULong *way = cache->older + set * (cache->shape.ways - 1);
    const ULong *end = way + cache->shape.ways - 1;
    ULong displaced = cache->newest[set];

    cache->newest[set] = ~block;
    for (; displaced != ~block && way < end; way++) {
        ULong next = *way;

        *way = displaced;
        displaced = next;
    }
    return displaced != ~block;
}

static inline Bool misses(const struct cache *cache, Addr address, UWord size)
{
    ULong last = (address + size - 1) >> cache->shift;
    Bool missed = False;

    for (ULong block = address >> cache->shift; block <= last; block++)
        missed |= misses_block(cache, block);
    return missed;
}

void cache_access(Addr address, UWord how)
{
    enum access access = how % ACCESSES;

    if (!misses(&caches[access == ACCESS_FETCH ? SIM_L1I : SIM_L1D], address, how / ACCESSES))
        return;
    tally_add(SIM_L1_FETCH_MISSES + access);
    if (caches[SIM_LL].newest && misses(&caches[SIM_LL], address, how / ACCESSES))
        tally_add(SIM_LL_FETCH_MISSES + access);
}

void cache_translate(Addr address, UWord how)
{
    enum access access = how % ACCESSES;

    if (misses(&caches[access == ACCESS_FETCH ? SIM_ITLB : SIM_DTLB], address, how / ACCESSES))
        tally_add(SIM_TLB_FETCH_MISSES + access);
}
