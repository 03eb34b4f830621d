#include "translator/tools/misses/models.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/counts.h"
#include "translator/tools/misses/caches.h"
#include "translator/tools/misses/last_level.h"
#include "translator/tools/misses/predictor.h"
#include "translator/tools/sharing.h"

/* The sizes of a line and a page unless --cache-model gives others. */
enum { USUAL_LINE_SHIFT = 6, USUAL_PAGE_SHIFT = 12 };

struct models {
    struct caches caches;
    struct predictor predictor;
    uint64_t history; /* for the predictor */
    uint64_t clock;   /* the bytes of the log so far, plus 1 */
    struct block blocks[];
};

static bool is_needed[SIM_CACHES];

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
    if (is_needed[SIM_L1D])
        caches_prepare_sharing();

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

static size_t size_of_models(void)
{
    return sizeof(struct models) + caches_size_of_blocks();
}

static struct models *models_of(struct thread *t)
{
    if (!t->models)
        t->models = memory_map_or_end(size_of_models());
    if (!t->models->clock) {
        caches_start(&t->models->caches, t->models->blocks, t);
        t->models->clock = 1;
    }
    return t->models;
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    (void)parent;
    /* The models of an earlier thread are emptied, and used again. */
    if (child->models)
        SYSCALL(madvise, child->models, size_of_models(), MADV_DONTNEED);
}

/* What one pass models. A level is given by the shift of its blocks, or is left out by 0. */
struct pass {
    unsigned line, page;
    bool has_threads;
};

/* An access within a block of this size is within one of each level. */
static ALWAYS_INLINE unsigned least_block(struct pass pass)
{
    unsigned line = pass.line ? 1U << pass.line : MAX_TESTED_BLOCK;
    unsigned page = pass.page ? 1U << pass.page : MAX_TESTED_BLOCK;

    return MIN(MAX_TESTED_BLOCK, MIN(line, page));
}

/* For an access within one block. */
static ALWAYS_INLINE void model_access(struct caches *caches, struct pass pass,
                                       const struct entry *entry, uint64_t now)
{
    /* With a copy, the compiler need not read it again after each store. */
    const struct entry access = *entry;

    if (pass.line) {
        struct block *line = first_level_guess(&caches->lines, access.value >> pass.line);

        if (RARE(line->number != access.value >> pass.line) ||
            (pass.has_threads && RARE(line->guarded_info & access.info)))
            caches_use_lines(caches, entry, now);
        else
            line->last_use = now;
    }
    if (pass.page) {
        struct block *page = first_level_guess(&caches->pages, access.value >> pass.page);

        if (RARE(page->number != access.value >> pass.page))
            caches_use_pages(caches, entry, now);
        else
            page->last_use = now;
    }
}

/* The kind of each entry is hard for the host to predict, so all models share one pass. */
static ALWAYS_INLINE void model_entries(struct models *m, const struct entry *start,
                                        const struct entry *end, struct pass pass)
{
    uint64_t history = m->history, now = m->clock;

    for (const struct entry *entry = start; entry < end; entry++, now += sizeof(*entry)) {
        enum sim_quantity missed;

        if ((pass.line || pass.page) && LIKELY(entry_is_within_block(*entry, least_block(pass)))) {
            model_access(&m->caches, pass, entry, now);
        } else if (predictor_follow(&m->predictor, *entry, &history, &missed)) {
            if (RARE(missed != 0))
                count_events(m->caches.thread, entry_step(entry->info), missed, 1);
        } else if (entry_is_access(entry->info)) {
            if (pass.line)
                caches_use_lines(&m->caches, entry, now);
            if (pass.page)
                caches_use_pages(&m->caches, entry, now);
        }
    }
    m->history = history;
    m->clock = now;
}

/* The usual passes have functions of their own, in which the shifts are constant. */
#define DEFINE_PASS(name, ...)                                                                     \
    static SELDOM void name(struct models *m, const struct entry *start, const struct entry *end)  \
    {                                                                                              \
        model_entries(m, start, end, (struct pass){__VA_ARGS__});                                  \
    }

DEFINE_PASS(model_no_level, 0)
DEFINE_PASS(model_lines, USUAL_LINE_SHIFT)
DEFINE_PASS(model_shared_lines, USUAL_LINE_SHIFT, .has_threads = true)
DEFINE_PASS(model_both_levels, USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT)
DEFINE_PASS(model_both_shared_levels, USUAL_LINE_SHIFT, USUAL_PAGE_SHIFT, true)

static void run_models(struct thread *t, const struct entry *start, const struct entry *end)
{
    if (!(settings.quantities & SIM_MISS_MODEL_BITS))
        return;

    struct models *m = models_of(t);
    struct pass pass = {is_needed[SIM_L1D] || is_needed[SIM_L1I] ? m->caches.lines.shift : 0,
                        is_needed[SIM_DTLB] || is_needed[SIM_ITLB] ? m->caches.pages.shift : 0,
                        is_needed[SIM_L1D] && sharing_has_threads &&
                            !(settings.options & SIM_PRIVATE_LINES)};

    m->caches.has_last_level = is_needed[SIM_LL];
    if (pass.has_threads)
        caches_catch_up(&m->caches);
    if (!pass.line && !pass.page)
        model_no_level(m, start, end);
    else if (pass.line == USUAL_LINE_SHIFT && !pass.page)
        (pass.has_threads ? model_shared_lines : model_lines)(m, start, end);
    else if (pass.line == USUAL_LINE_SHIFT && pass.page == USUAL_PAGE_SHIFT)
        (pass.has_threads ? model_both_shared_levels : model_both_levels)(m, start, end);
    else
        model_entries(m, start, end, pass);
    caches_finish_pending(&m->caches);
}

const struct tool models_tool = {
    .lock = &last_level_lock,
    .plan = plan,
    .read_log = run_models,
    .start_thread = start_thread,
};
