#include "translator/tools/misses/models.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/counts.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/misses/last_level.h"
#include "translator/tools/misses/predictor.h"
#include "translator/tools/sharing.h"

enum { HINTS = 1 << 15, MAX_PENDING = 256, WAY_BITS = 12 };

/* The sizes of a line and a page unless --cache-model gives others. */
enum { USUAL_LINE_SHIFT = 6, USUAL_PAGE_SHIFT = 12 };

/* Its block is inverted, so that zeros are an empty cache. */
struct line {
    uint64_t block, last_use;
};

/*
 * The first-level caches, or the TLBs. Nearly every access hits, so a hit is made cheap: a table of
 * hints leads to the line with no search, and marking its use needs no branch.
 */
struct first_level {
    /* By a block's low bits, the offset in the models' `lines` of the line that last held such a
     * block. */
    uint32_t hints[HINTS];
    struct line *lines; /* those for data first */
    struct sim_geometry for_data, for_code;
    unsigned shift;
};

struct models {
    size_t size; /* with the lines */
    uint64_t clock;
    struct first_level caches, tlbs;
    struct predictor predictor;

    /* Misses that have yet to go to the last level, which is shared and so costs a lock. */
    unsigned pending_count;
    struct entry pending[MAX_PENDING];

    struct line lines[]; /* of both levels, after one that stays empty */
};

static struct sharers sharers;
static bool is_needed[SIM_CACHES];

static size_t line_count(enum sim_cache which)
{
    return (size_t)settings.caches[which].sets * settings.caches[which].ways;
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
    if (is_needed[SIM_LL])
        last_level_start();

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

/* Returns the end of the lines that it takes. */
static struct line *set_up(struct first_level *level, struct line *lines, enum sim_cache for_data,
                           enum sim_cache for_code)
{
    level->lines = lines;
    level->for_data = settings.caches[for_data];
    level->for_code = settings.caches[for_code];
    level->shift = (unsigned)__builtin_ctz(level->for_data.block);
    return lines + line_count(for_data) + line_count(for_code);
}

static struct models *models_of(struct thread *t)
{
    if (t->models && t->models->size)
        return t->models;

    size_t size = sizeof(struct models) + sizeof(struct line);
    for (enum sim_cache which = 0; which < SIM_CACHES; which++)
        size += which == SIM_LL ? 0 : line_count(which) * sizeof(struct line);
    if (!t->models)
        t->models = memory_map_or_end(size);

    struct models *m = t->models;
    set_up(&m->tlbs, set_up(&m->caches, m->lines + 1, SIM_L1D, SIM_L1I), SIM_DTLB, SIM_ITLB);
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
static inline struct line *search(const struct first_level *level, uint64_t block, bool is_code)
{
    struct sim_geometry shape = is_code ? level->for_code : level->for_data;
    struct line *set = level->lines + (is_code ? level->for_data.sets * level->for_data.ways : 0) +
                       (block & (shape.sets - 1)) * shape.ways;
    uint64_t least = UINT64_MAX;

    /* The way is in a rank's low bits, so that the loop needs no branch. */
    for (uint32_t way = 0; way < shape.ways; way++) {
        uint64_t is_other = set[way].block != block;

        least = MIN(least, ((set[way].last_use + 1) & -is_other) << WAY_BITS | way);
    }
    return set + least % (1 << WAY_BITS);
}

/* An access that spans blocks misses at most once. */
static inline bool misses_first_level(struct models *m, struct first_level *level,
                                      const struct entry *access)
{
    uint64_t number = access->value >> level->shift;
    uint64_t last = (access->value + entry_size(access->info) - 1) >> level->shift;
    bool has_missed = false;

    do {
        struct line *line = search(level, ~number, entry_kind(access->info) == ENTRY_FETCH);

        has_missed |= line->block != ~number;
        *line = (struct line){~number, ++m->clock};
        level->hints[number % HINTS] = (uint32_t)((char *)line - (char *)m->lines);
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
        if (last_level_misses(each))
            count_miss(t, each, SIM_LL_FETCH_MISSES);
    unlock(&last_level_lock);
    m->pending_count = 0;
}

static __attribute__((noinline)) void access_slowly(struct thread *t, struct first_level *level,
                                                    const struct entry *access)
{
    struct models *m = t->models;
    bool is_tlb = level == &m->tlbs;

    if (!misses_first_level(m, level, access))
        return;
    count_miss(t, access, is_tlb ? SIM_TLB_FETCH_MISSES : SIM_L1_FETCH_MISSES);
    if (is_tlb || !is_needed[SIM_LL])
        return;
    last_level_prepare(access);
    m->pending[m->pending_count++] = *access;
    if (m->pending_count == MAX_PENDING)
        finish_pending(t, m);
}

/* The levels that one pass models, by the shifts of their blocks. One that it leaves out has 0. */
struct shifts {
    unsigned line, page;
};

static ALWAYS_INLINE void model_access(struct thread *t, struct models *m,
                                       struct first_level *level, unsigned shift,
                                       const struct entry *entry, uint64_t spanned, uint64_t *clock)
{
    uint64_t number = entry->value >> shift;
    struct line *line = (struct line *)((char *)m->lines + level->hints[number % HINTS]);

    if (RARE(line->block != ~number || spanned >> shift)) {
        m->clock = *clock;
        access_slowly(t, level, entry);
        *clock = m->clock;
    } else {
        line->last_use = *clock;
    }
}

static ALWAYS_INLINE void model_branch(struct thread *t, struct predictor *predictor,
                                       const struct entry *entry)
{
    const struct step *step = entry_step(entry->info);
    enum branch_entry way = entry_size(entry->info);
    enum sim_quantity missed = way == BRANCH_TRANSFER
                                   ? predict_target(predictor, step, entry->value)
                                   : predict_direction(predictor, step->pc, way == BRANCH_TAKEN);

    if (RARE(missed != 0))
        count_events(t, step, missed, 1);
}

/* The kind of each entry is hard for the host to predict, so all models share one pass. */
static ALWAYS_INLINE void model_entries(struct thread *t, const struct entry *entry,
                                        const struct entry *end, struct shifts shifts)
{
    struct models *m = t->models;
    uint64_t clock = m->clock;

    for (; entry < end; entry++) {
        if (entry_kind(entry->info) > ENTRY_UPDATE) {
            if (entry_kind(entry->info) == ENTRY_BRANCH)
                model_branch(t, &m->predictor, entry);
            continue;
        }

        /* The bits in which its first and last addresses differ. */
        uint64_t spanned = entry->value ^ (entry->value + entry_size(entry->info) - 1);

        clock++;
        if (shifts.line)
            model_access(t, m, &m->caches, shifts.line, entry, spanned, &clock);
        if (shifts.page)
            model_access(t, m, &m->tlbs, shifts.page, entry, spanned, &clock);
    }
    m->clock = clock;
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

        struct line *line = search(level, ~number, false);
        if (line->block == ~number)
            *line = (struct line){0};
    }
}

static void run_models(struct thread *t, const struct entry *start, const struct entry *end)
{
    if (!(settings.quantities & SIM_MISS_MODEL_BITS))
        return;

    struct models *m = models_of(t);
    if (is_needed[SIM_L1D] && sharing_has_threads)
        drop_stale_lines(t, start, end);

    struct shifts shifts = {is_needed[SIM_L1D] || is_needed[SIM_L1I] ? m->caches.shift : 0,
                            is_needed[SIM_DTLB] || is_needed[SIM_ITLB] ? m->tlbs.shift : 0};

    /* The usual cases have loops of their own, with constant shifts. */
    if (shifts.line == USUAL_LINE_SHIFT && !shifts.page)
        model_entries(t, start, end, (struct shifts){USUAL_LINE_SHIFT, 0});
    else if (shifts.line == USUAL_LINE_SHIFT && shifts.page == USUAL_PAGE_SHIFT)
        model_entries(t, start, end, (struct shifts){USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT});
    else
        model_entries(t, start, end, shifts);
    finish_pending(t, m);
}

const struct tool models_tool = {
    .lock = &last_level_lock,
    .plan = plan,
    .read_log = run_models,
    .start_thread = start_thread,
};
