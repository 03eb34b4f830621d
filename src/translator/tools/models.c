#include "translator/tools/models.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/counts.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/predictor.h"
#include "translator/tools/sharing.h"

enum { HINTS = 1 << 15, MAX_PENDING = 256, WAY_BITS = 12 };

/*
 * The first-level caches, or the TLBs. Nearly every access hits, so a hit is made cheap: a table of
 * hints leads to the line with no search, and marking its use needs no branch.
 */
struct first_level {
    uint32_t hints[HINTS]; /* by a block's low bits, the line that last held such a block */
    /*
     * For each line, those for data first. A block is inverted, so that zeros are an empty cache.
     */
    uint64_t *blocks, *last_uses;
    struct sim_geometry for_data, for_code;
    unsigned shift;
};

struct models {
    size_t size; /* with the lines, which follow */
    uint64_t clock;
    struct first_level caches, tlbs;
    struct predictor predictor;

    /* Misses that have yet to go to the last level, which is shared and so costs a lock. */
    unsigned pending_count;
    struct entry pending[MAX_PENDING];
};

/* For each set, its blocks with the newest first. */
static uint64_t *last_level;
static struct lock last_level_lock;
static struct sharers sharers;
static bool is_needed[SIM_CACHES];

static size_t line_count(enum sim_cache which)
{
    return (size_t)settings.caches[which].sets * settings.caches[which].ways;
}

static void *map_or_end(size_t size)
{
    void *memory;

    while (!(memory = memory_map(size)))
        memory_use_reserve();
    return memory;
}

static bool needs_branches(void)
{
    return wants(SIM_MISSED_TAKEN, SIM_MISSED_RETURNS);
}

static void plan(struct probes *wanted)
{
    /* Code and data share the last level, so either's misses depend on both. */
    is_needed[SIM_LL] = wants(SIM_LL_FETCH_MISSES, SIM_LL_STORE_MISSES);
    is_needed[SIM_L1I] = is_needed[SIM_LL] || wants(SIM_L1_FETCH_MISSES, SIM_L1_FETCH_MISSES);
    is_needed[SIM_L1D] = is_needed[SIM_LL] || wants(SIM_L1_LOAD_MISSES, SIM_L1_STORE_MISSES);
    is_needed[SIM_ITLB] = wants(SIM_TLB_FETCH_MISSES, SIM_TLB_FETCH_MISSES);
    is_needed[SIM_DTLB] = wants(SIM_TLB_LOAD_MISSES, SIM_TLB_STORE_MISSES);
    if (is_needed[SIM_LL] && !last_level)
        last_level = map_or_end(line_count(SIM_LL) * sizeof(*last_level));

    uint64_t line = settings.caches[SIM_L1I].block, page = settings.caches[SIM_ITLB].block;

    if (is_needed[SIM_L1I])
        wanted->fetch_size = line;
    if (is_needed[SIM_ITLB])
        wanted->fetch_size = is_needed[SIM_L1I] ? MIN(line, page) : page;
    if (is_needed[SIM_L1D] || is_needed[SIM_DTLB]) {
        wanted->data_size = MIN(settings.caches[SIM_L1D].block, settings.caches[SIM_DTLB].block);
        wanted->reports_repeats = true;
    }
    wanted->logs_branches |= needs_branches();
}

/* Returns the end of the memory that it takes. */
static uint64_t *set_up(struct first_level *level, uint64_t *memory, enum sim_cache for_data,
                        enum sim_cache for_code)
{
    size_t lines = line_count(for_data) + line_count(for_code);

    level->blocks = memory;
    level->last_uses = memory + lines;
    level->for_data = settings.caches[for_data];
    level->for_code = settings.caches[for_code];
    level->shift = (unsigned)__builtin_ctz(level->for_data.block);
    return memory + 2 * lines;
}

static struct models *models_of(struct thread *t)
{
    if (t->models && t->models->size)
        return t->models;

    size_t size = sizeof(struct models);
    for (enum sim_cache which = 0; which < SIM_CACHES; which++)
        size += which == SIM_LL ? 0 : line_count(which) * 2 * sizeof(uint64_t);
    if (!t->models)
        t->models = map_or_end(size);

    struct models *m = t->models;
    set_up(&m->tlbs, set_up(&m->caches, (uint64_t *)(m + 1), SIM_L1D, SIM_L1I), SIM_DTLB, SIM_ITLB);
    m->size = size;
    return m;
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    (void)parent;
    /* The models of an earlier thread are emptied, and used again. */
    if (child->models)
        SYSCALL(madvise, child->models, child->models->size, MADV_DONTNEED);
}

/* Returns the block's line, or else the one in its set that has gone unused for longest. */
static inline uint32_t search(const struct first_level *level, uint64_t block, bool is_code)
{
    struct sim_geometry shape = is_code ? level->for_code : level->for_data;
    uint32_t first = (is_code ? level->for_data.sets * level->for_data.ways : 0) +
                     (uint32_t)(block & (shape.sets - 1)) * shape.ways;
    uint64_t least = UINT64_MAX;

    /* The way is in a rank's low bits, so that the loop needs no branch. */
    for (uint32_t way = 0; way < shape.ways; way++) {
        uint64_t is_other = level->blocks[first + way] != block;

        least = MIN(least, ((level->last_uses[first + way] + 1) & -is_other) << WAY_BITS | way);
    }
    return first + (uint32_t)least % (1 << WAY_BITS);
}

/* An access that spans blocks misses at most once. */
static inline bool misses_first_level(struct first_level *level, const struct entry *access,
                                      uint64_t *clock)
{
    uint64_t number = access->value >> level->shift;
    uint64_t last = (access->value + entry_size(access->info) - 1) >> level->shift;
    bool has_missed = false;

    do {
        uint32_t line = search(level, ~number, entry_kind(access->info) == ENTRY_FETCH);

        has_missed |= level->blocks[line] != ~number;
        level->blocks[line] = ~number;
        level->last_uses[line] = ++*clock;
        level->hints[number % HINTS] = line;
    } while (number++ < last);
    return has_missed;
}

static uint64_t *last_level_set(uint64_t number)
{
    const struct sim_geometry *shape = &settings.caches[SIM_LL];

    return last_level + (number & (shape->sets - 1)) * shape->ways;
}

static bool misses_last_level(const struct entry *access, unsigned shift)
{
    uint64_t number = (access->value & ~CODE_MARK) >> shift;
    uint64_t last = ((access->value & ~CODE_MARK) + entry_size(access->info) - 1) >> shift;
    bool has_missed = false;

    do {
        uint64_t *way = last_level_set(number), *end = way + settings.caches[SIM_LL].ways;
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

/* `for_fetch` is the first of a level's three quantities. An update misses as a load. */
static void count_miss(struct thread *t, const struct entry *access, enum sim_quantity for_fetch)
{
    enum entry_kind kind = entry_kind(access->info);
    enum sim_quantity quantity = for_fetch + (kind == ENTRY_UPDATE ? ENTRY_LOAD : kind);

    count_events(t, entry_step(access->info), quantity, 1);
    if (data_is_wanted())
        data_count(entry_step(access->info), access->value, quantity, 1);
}

static void finish_pending(struct thread *t, struct models *m)
{
    if (!m->pending_count)
        return;
    lock(&last_level_lock);
    for (const struct entry *each = m->pending; each < m->pending + m->pending_count; each++)
        if (misses_last_level(each, m->caches.shift))
            count_miss(t, each, SIM_LL_FETCH_MISSES);
    unlock(&last_level_lock);
    m->pending_count = 0;
}

static __attribute__((noinline)) void access_slowly(struct thread *t, struct first_level *level,
                                                    const struct entry *access)
{
    struct models *m = t->models;
    bool is_tlb = level == &m->tlbs;

    if (!misses_first_level(level, access, &m->clock))
        return;
    count_miss(t, access, is_tlb ? SIM_TLB_FETCH_MISSES : SIM_L1_FETCH_MISSES);
    if (is_tlb || !last_level)
        return;
    __builtin_prefetch(last_level_set(access->value >> level->shift));
    m->pending[m->pending_count++] = *access;
    if (m->pending_count == MAX_PENDING)
        finish_pending(t, m);
}

/* A copy of what a hit needs, which the compiler can keep in registers. */
struct quick_level {
    struct first_level *level;
    uint64_t *blocks, *last_uses;
    unsigned shift;
};

static inline struct quick_level quick(struct first_level *level)
{
    return (struct quick_level){level, level->blocks, level->last_uses, level->shift};
}

static inline __attribute__((always_inline)) void
model_access(struct thread *t, struct quick_level q, const struct entry *entry, uint64_t *clock)
{
    uint64_t address = entry->value, number = address >> q.shift;
    uint32_t line = q.level->hints[number % HINTS];
    uint64_t last = (address + entry_size(entry->info) - 1) >> q.shift;

    if (__builtin_expect(q.blocks[line] == ~number && last == number, 1)) {
        q.last_uses[line] = ++*clock;
        return;
    }
    t->models->clock = *clock;
    access_slowly(t, q.level, entry);
    *clock = t->models->clock;
}

static inline __attribute__((always_inline)) void model_branch(struct thread *t,
                                                               const struct entry *entry)
{
    struct predictor *predictor = &t->models->predictor;
    const struct step *step = entry_step(entry->info);
    enum branch_entry way = entry_size(entry->info);
    enum sim_quantity missed = way == BRANCH_TRANSFER
                                   ? predict_target(predictor, step, entry->value)
                                   : predict_direction(predictor, step->pc, way == BRANCH_TAKEN);

    if (missed)
        count_events(t, step, missed, 1);
}

/* The kind of each entry is hard for the host to predict, so all models share one pass. */
static inline __attribute__((always_inline)) void model_entries(struct thread *t,
                                                                const struct entry *entry,
                                                                const struct entry *end,
                                                                bool has_caches, bool has_tlbs)
{
    struct quick_level caches = quick(&t->models->caches), tlbs = quick(&t->models->tlbs);
    uint64_t clock = t->models->clock;

    for (; entry < end; entry++) {
        if (entry_kind(entry->info) == ENTRY_BRANCH)
            model_branch(t, entry);
        if (entry_kind(entry->info) > ENTRY_UPDATE)
            continue;
        if (has_caches)
            model_access(t, caches, entry, &clock);
        if (has_tlbs)
            model_access(t, tlbs, entry, &clock);
    }
    t->models->clock = clock;
}

/* Drops from the first level each line of the batch that another thread has written meanwhile. */
static void drop_stale_lines(struct thread *t, const struct entry *entry, const struct entry *end)
{
    struct first_level *level = &t->models->caches;

    for (; entry < end; entry++) {
        enum entry_kind kind = entry_kind(entry->info);
        uint64_t number = entry->value >> level->shift;

        if (kind == ENTRY_FETCH || kind > ENTRY_UPDATE ||
            !sharing_access(&sharers, sharing_bit_of(t), number, kind != ENTRY_LOAD))
            continue;

        uint32_t line = search(level, ~number, false);
        if (level->blocks[line] == ~number)
            level->blocks[line] = level->last_uses[line] = 0;
    }
}

static void run_models(struct thread *t, const struct entry *start, const struct entry *end)
{
    if (!(settings.quantities & SIM_MISS_MODEL_BITS))
        return;

    struct models *m = models_of(t);
    if (is_needed[SIM_L1D] && sharing_has_threads)
        drop_stale_lines(t, start, end);
    if (!is_needed[SIM_DTLB] && !is_needed[SIM_ITLB])
        model_entries(t, start, end, is_needed[SIM_L1D] || is_needed[SIM_L1I], false);
    else if (is_needed[SIM_L1D] || is_needed[SIM_L1I])
        model_entries(t, start, end, true, true);
    else
        model_entries(t, start, end, false, true);
    finish_pending(t, m);
}

const struct tool models_tool = {
    .lock = &last_level_lock,
    .plan = plan,
    .read_log = run_models,
    .start_thread = start_thread,
};
