#include "translator/models.h"

#include <sys/mman.h>

#include "translator/callgraph.h"
#include "translator/count.h"
#include "translator/log.h"
#include "translator/memory.h"
#include "translator/predictor.h"

/* It holds each block's number inverted, so that zeroed memory is an empty cache. */
struct model {
    uint64_t *newest; /* one for each set; a hit here changes nothing. NULL if it is not needed */
    uint64_t *older;  /* for each set the other ways, the newest first */
    uint32_t set_mask, older_ways, shift;
};

struct models {
    struct model caches[SIM_CACHES];
    size_t size;         /* with the caches' memory, which follows */
    uint64_t quantities; /* that were wanted when it was last set up */
    struct predictor predictor;
};

static struct model last_level;
static struct lock last_level_lock;
static bool is_needed[SIM_CACHES];

static size_t size_of(enum sim_cache which)
{
    return sizeof(uint64_t) * settings.caches[which].sets * settings.caches[which].ways;
}

static struct model model_in(uint64_t *memory, enum sim_cache which)
{
    struct sim_geometry shape = settings.caches[which];

    return (struct model){memory, memory + shape.sets, shape.sets - 1, shape.ways - 1,
                          (uint32_t)__builtin_ctz(shape.block)};
}

static void *map_or_end(size_t size)
{
    void *memory = memory_map(size);

    if (!memory)
        journal_abort(SIM_NO_MEMORY, 0, "");
    return memory;
}

void models_prepare(void)
{
    /* Code and data share the last level, so either's misses depend on both. */
    is_needed[SIM_LL] = wants(SIM_LL_FETCH_MISSES, SIM_LL_STORE_MISSES);
    is_needed[SIM_L1I] = is_needed[SIM_LL] || wants(SIM_L1_FETCH_MISSES, SIM_L1_FETCH_MISSES);
    is_needed[SIM_L1D] = is_needed[SIM_LL] || wants(SIM_L1_LOAD_MISSES, SIM_L1_STORE_MISSES);
    is_needed[SIM_ITLB] = wants(SIM_TLB_FETCH_MISSES, SIM_TLB_FETCH_MISSES);
    is_needed[SIM_DTLB] = wants(SIM_TLB_LOAD_MISSES, SIM_TLB_STORE_MISSES);
    if (is_needed[SIM_LL] && !last_level.newest)
        last_level = model_in(map_or_end(size_of(SIM_LL)), SIM_LL);
}

static struct models *models_of(struct thread *t)
{
    size_t size = sizeof(struct models);

    if (t->models && t->models->quantities == settings.quantities)
        return t->models;
    for (enum sim_cache which = 0; which < SIM_CACHES; which++)
        size += which == SIM_LL ? 0 : size_of(which);
    if (!t->models)
        t->models = map_or_end(size);

    uint8_t *memory = (uint8_t *)(t->models + 1);
    for (enum sim_cache which = 0; which < SIM_CACHES; which++) {
        if (which == SIM_LL)
            continue;
        if (is_needed[which])
            t->models->caches[which] = model_in((uint64_t *)memory, which);
        memory += size_of(which);
    }
    t->models->size = size;
    t->models->quantities = settings.quantities;
    return t->models;
}

void models_reset(struct thread *t)
{
    if (t->models)
        SYSCALL(madvise, t->models, t->models->size, MADV_DONTNEED);
}

void models_after_fork(void)
{
    last_level_lock = (struct lock){0};
}

uint64_t models_fetch_size(void)
{
    uint64_t line = settings.caches[SIM_L1I].block, page = settings.caches[SIM_ITLB].block;

    if (!is_needed[SIM_ITLB])
        return is_needed[SIM_L1I] ? line : 0;
    return is_needed[SIM_L1I] ? MIN(line, page) : page;
}

bool models_need_data(void)
{
    return is_needed[SIM_L1D] || is_needed[SIM_DTLB];
}

bool models_need_branches(void)
{
    return wants(SIM_MISSED_TAKEN, SIM_MISSED_RETURNS);
}

static inline bool misses_block(const struct model *model, uint64_t block)
{
    uint64_t set = block & model->set_mask, displaced = model->newest[set];
    uint64_t *way = model->older + set * model->older_ways;
    const uint64_t *end = way + model->older_ways;

    model->newest[set] = ~block;
    for (; displaced != ~block && way < end; way++) {
        uint64_t next = *way;

        *way = displaced;
        displaced = next;
    }
    return displaced != ~block;
}

/* An access that spans blocks misses at most once. */
static inline bool misses(const struct model *model, uint64_t address, unsigned size)
{
    uint64_t block = address >> model->shift, last = (address + size - 1) >> model->shift;
    bool has_missed = misses_block(model, block);

    while (block++ < last)
        has_missed |= misses_block(model, block);
    return has_missed;
}

static bool misses_last_level(uint64_t address, unsigned size)
{
    bool is_shared = all_threads->next;

    if (is_shared)
        lock(&last_level_lock);

    bool has_missed = misses(&last_level, address, size);
    if (is_shared)
        unlock(&last_level_lock);
    return has_missed;
}

static inline void model_access(struct thread *t, const struct models *m, uint64_t address,
                                uint32_t info)
{
    enum entry_kind kind = entry_kind(info);
    const struct model *first = &m->caches[kind == ENTRY_FETCH ? SIM_L1I : SIM_L1D];
    const struct model *tlb = &m->caches[kind == ENTRY_FETCH ? SIM_ITLB : SIM_DTLB];
    unsigned size = entry_size(info);

    if (first->newest && misses(first, address, size)) {
        count_event(t, entry_step(info), SIM_L1_FETCH_MISSES + kind);
        if (last_level.newest && misses_last_level(address, size))
            count_event(t, entry_step(info), SIM_LL_FETCH_MISSES + kind);
    }
    if (tlb->newest && misses(tlb, address, size))
        count_event(t, entry_step(info), SIM_TLB_FETCH_MISSES + kind);
}

static void read_entries(struct thread *t, const struct entry *entry, const struct entry *end)
{
    struct models *m = models_of(t);

    for (; entry < end; entry++) {
        enum entry_kind kind = entry_kind(entry->info);
        const struct step *step = entry_step(entry->info);
        enum sim_quantity missed = 0;

        if (kind <= ENTRY_STORE)
            model_access(t, m, entry->value, entry->info);
        else if (kind == ENTRY_ARRIVAL && (t->calls.branch || !t->calls.top))
            callgraph_arrive(t, step->module, step->pc, entry->value);
        else if (kind == ENTRY_COST)
            callgraph_depart(t, step, entry->value);
        else if (kind <= ENTRY_TAKEN)
            missed = predict_direction(&m->predictor, step->pc, kind == ENTRY_TAKEN);
        else if (kind == ENTRY_TRANSFER)
            missed = predict_target(&m->predictor, step, entry->value);
        if (missed)
            count_event(t, step, missed);
    }
}

void models_read_log(struct thread *t)
{
    struct entry *start = (struct entry *)((uint8_t *)t - LOG_SIZE);
    struct entry *end = (struct entry *)((uint8_t *)t + t->log_offset);
    bool has_graph = settings.options & SIM_CALL_GRAPH;

    t->log_offset = -LOG_SIZE;
    if (has_graph)
        lock(&callgraph_lock);
    read_entries(t, start, end);
    if (has_graph)
        unlock(&callgraph_lock);
}

/* Only the first element in each line, and any that spans two, can miss. */
void models_repeat(struct thread *t, const struct step *step, uint64_t elements)
{
    const struct implied_access *operands = forms[step->form].implied;
    uint64_t line = MIN(settings.caches[SIM_L1D].block, settings.caches[SIM_DTLB].block);
    bool is_downward = t->flags & FLAG_DIRECTION;
    uint64_t size = operands->size, stride = is_downward ? -size : size;

    for (uint64_t left = models_need_data() ? elements : 0, same; left; left -= same) {
        same = left;
        for (int i = 1; i >= 0; i--) {
            if (!operands[i].size)
                continue;

            uint64_t address = t->regs[operands[i].base] - left * stride, into = address % line;
            if (t->log_offset >= 0)
                models_read_log(t);
            *(struct entry *)((uint8_t *)t + t->log_offset) = (struct entry){
                address, entry_info(step, operands[i].is_store ? ENTRY_STORE : ENTRY_LOAD, size),
                0};
            t->log_offset += sizeof(struct entry);
            same = MIN(same, MAX(1, is_downward ? into / size + 1 : (line - into) / size));
        }
    }
}
