#include "translator/tools/misses/caches.h"

#include "translator/base/memory.h"
#include "translator/tools/counts.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/misses/last_level.h"
#include "translator/tools/sharing.h"

static struct sharers *sharers;

void caches_prepare_sharing(void)
{
    if (!sharers)
        sharers = memory_map_or_end(sizeof(*sharers));
}

static size_t block_count(enum sim_cache which)
{
    return (size_t)settings.caches[which].sets * settings.caches[which].ways;
}

size_t caches_size_of_blocks(void)
{
    return (block_count(SIM_L1D) + block_count(SIM_L1I) + block_count(SIM_DTLB) +
            block_count(SIM_ITLB)) *
           sizeof(struct block);
}

void caches_start(struct caches *caches, struct block *blocks, struct thread *thread)
{
    const struct sim_geometry *shapes = settings.caches;

    blocks = first_level_start(&caches->lines, blocks, shapes[SIM_L1D], shapes[SIM_L1I]);
    first_level_start(&caches->pages, blocks, shapes[SIM_DTLB], shapes[SIM_ITLB]);
    caches->thread = thread;
}

static void guard_line(void *lines, uint64_t number)
{
    struct block *line = first_level_search(lines, number, false);

    if (line->number == number)
        line->guarded_info = INFO_USES_DATA;
}

void caches_catch_up(struct caches *caches)
{
    if (!sharing_visit_changes(sharers, &caches->sharing_changes, guard_line, &caches->lines) ||
        !caches->sharer_bit)
        for (size_t i = 0; i < block_count(SIM_L1D); i++)
            caches->lines.blocks[0][i].guarded_info = INFO_USES_DATA;
    caches->sharer_bit = sharing_bit_of(caches->thread);
}

/* `for_fetch` is the first of a level's three quantities. An update misses as a load. */
static inline void count_miss(struct thread *t, const struct entry *access,
                              enum sim_quantity for_fetch)
{
    enum entry_kind kind = entry_kind(access->info);
    enum sim_quantity quantity = for_fetch + (kind != ENTRY_FETCH) + (kind == ENTRY_STORE);

    count_events(t, entry_step(access->info), quantity, 1);
    if (data_is_wanted())
        data_count(entry_step(access->info), access->value, quantity, 1);
}

void caches_finish_pending(struct caches *caches)
{
    if (!caches->pending_count)
        return;
    lock(&last_level_lock);
    for (unsigned i = 0; i < caches->pending_count; i++)
        if (last_level_misses(&caches->pending[i]))
            count_miss(caches->thread, &caches->pending[i], SIM_LL_FETCH_MISSES);
    unlock(&last_level_lock);
    caches->pending_count = 0;
}

/* Returns whether another thread has written the line since this one last used it. */
static inline bool take_line(struct block *line, unsigned own_bit, bool is_write)
{
    bool is_stale = sharing_access(sharers, own_bit, line->number, is_write);

    line->guarded_info = sharing_holders(sharers, line->number) == own_bit ? 0 : INFO_WRITES;
    return is_stale;
}

/* An access that spans blocks misses at most once. */
static ALWAYS_INLINE bool misses(struct first_level *level, const struct entry *access,
                                 uint64_t now, unsigned sharer_bit)
{
    bool is_code = entry_kind(access->info) == ENTRY_FETCH, has_missed = false;
    uint64_t number = access->value >> level->shift;
    uint64_t last = (access->value + entry_size(access->info) - 1) >> level->shift;

    do {
        struct block *block = first_level_search(level, number, is_code);

        has_missed |= first_level_fill(level, block, number, now++);
        if (sharer_bit && !is_code)
            has_missed |= take_line(block, sharer_bit, access->info & INFO_WRITES);
    } while (RARE(number++ < last));
    return has_missed;
}

void caches_use_lines(struct caches *caches, const struct entry *access, uint64_t now)
{
    if (!misses(&caches->lines, access, now, caches->sharer_bit))
        return;
    count_miss(caches->thread, access, SIM_L1_FETCH_MISSES);
    if (!caches->has_last_level)
        return;
    last_level_prepare(access);
    caches->pending[caches->pending_count++] = *access;
    if (caches->pending_count == MAX_PENDING)
        caches_finish_pending(caches);
}

void caches_use_pages(struct caches *caches, const struct entry *access, uint64_t now)
{
    if (misses(&caches->pages, access, now, 0))
        count_miss(caches->thread, access, SIM_TLB_FETCH_MISSES);
}
