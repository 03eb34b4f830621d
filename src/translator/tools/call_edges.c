#include "translator/tools/call_edges.h"

#include "translator/base/array.h"
#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/ranges.h"

enum { RECENT_BITS = 18, MARK_KIND_SHIFT = 62, FILE_SHIFT = 44 };
enum mark_kind { MARK_FILE, MARK_FUNCTION, MARK_GENERATED, MARK_PAIR };

/* What edges have seen of a module. */
struct module_use {
    uint64_t low, high; /* of their targets */
    uint16_t first;     /* the first module of the same file */
};

struct call_edge *call_edges;
struct lock callgraph_lock;
uint64_t call_edges_generation;

static struct pool pool;
static uint32_t edge_count = 1;
static struct table edge_by_hash, marks;
static ARRAY(struct module_use) uses;

/* By a few bits of its hash, the edge that was last found. It is read without the lock. */
static uint32_t recent[1 << RECENT_BITS];

void call_edges_start(void)
{
    if (call_edges)
        return;
    pool = pool_create(0, 1024 * MIB);
    while (!pool_reserve(&pool, sizeof(*call_edges)))
        memory_use_reserve();
    call_edges = (struct call_edge *)pool.start;
}

uint32_t call_edge_count(void)
{
    return __atomic_load_n(&edge_count, __ATOMIC_RELAXED);
}

uint32_t call_mark_count(void)
{
    return (uint32_t)__atomic_load_n(&marks.count, __ATOMIC_RELAXED) + 1;
}

static uint32_t mark_of(enum mark_kind kind, uint64_t value)
{
    /* A table spreads its keys by their low bits, and has no key 0. */
    uint64_t key = ~((uint64_t)kind << MARK_KIND_SHIFT | value);
    uint64_t *mark = table_at(&marks, key ^ key >> 32);

    if (!*mark)
        *mark = marks.count;
    return (uint32_t)*mark;
}

/* A file's functions are the same wherever it is mapped, so its first module stands for it. */
static void use_module(struct code_address target)
{
    ARRAY_RESERVE(&uses, target.module + 1);

    struct module_use *use = &uses.items[target.module];
    while (module_at(use->first)->file != module_at(target.module)->file)
        use->first++;
    use->low = use->high ? MIN(use->low, (uint64_t)target.pc) : target.pc;
    use->high = MAX(use->high, (uint64_t)target.pc);
}

/* Where no bounds are known, each address is a function of its own. */
static uint64_t function_start(struct code_address address, const struct sim_range *range)
{
    if (!range)
        return address.pc;
    return module_at(address.module)->base + (range->entry ? range->entry : range->start);
}

static void describe(struct call_edge *edge, const struct call_edge *from)
{
    const struct sim_range *range = range_function(edge->target.module, edge->target.pc);
    uint64_t base = module_at(edge->target.module)->base;
    uint64_t file = uses.items[edge->target.module].first;

    edge->callee_start = function_start(edge->target, range);
    edge->has_bounds = range;
    edge->is_entry = range && edge->target.pc == base + range->entry;
    edge->is_stub = range && range->kind == SIM_RANGE_STUB;
    edge->callee = file ? mark_of(MARK_FUNCTION, file << FILE_SHIFT | (edge->callee_start - base))
                        : mark_of(MARK_GENERATED, edge->callee_start);
    edge->file = mark_of(MARK_FILE, file);
    edge->pair = mark_of(MARK_PAIR, (uint64_t)edge->caller << 31 | edge->callee);
    if (edge->kind & EDGE_ROOT)
        return;

    const struct sim_range *around = range_function(edge->site.module, edge->site.pc);
    edge->caller_start = from->callee_start;
    edge->caller_module = from->target.module;
    edge->is_site_astray =
        edge->site.module != from->target.module ||
        (from->has_bounds && function_start(edge->site, around) != from->callee_start);
    edge->is_recursive = edge->caller == edge->callee;
}

static inline bool is_like(const struct call_edge *edge, uint32_t caller, struct code_address site,
                           uint64_t target, unsigned kind)
{
    return edge->target.pc == target && edge->site.pc == site.pc &&
           edge->site.module == site.module && edge->caller == caller && edge->kind == kind;
}

static __attribute__((noinline)) uint32_t find_or_add(uint32_t from, struct code_address site,
                                                      uint64_t target, unsigned kind, uint64_t hash)
{
    struct call_edge edge = {
        site, {target, module_holding(target)}, call_edges[from].callee, .kind = (uint8_t)kind};
    uint64_t *known;

    use_module(edge.target);
    for (uint64_t key = hash >> 1; *(known = table_at(&edge_by_hash, ++key));)
        if (is_like(&call_edges[*known], edge.caller, site, edge.target.pc, kind) &&
            call_edges[*known].target.module == edge.target.module)
            return (uint32_t)*known;
    while (!pool_reserve(&pool, (edge_count + 1) * sizeof(edge)))
        memory_use_reserve();
    describe(&edge, &call_edges[from]);
    /* The program has entered its first function at the start, but only a later branch tells. */
    edge.is_entry |= edge_count == 1;
    call_edges[edge_count] = edge;
    *known = edge_count;
    return edge_count++;
}

uint32_t call_edge_find(uint32_t from, struct code_address site, uint64_t target, unsigned kind)
{
    uint32_t caller = call_edges[from].callee;
    uint64_t hash = (site.pc * UINT64_C(0xff51afd7ed558ccd) + target + ((uint64_t)caller << 24) +
                     ((uint64_t)kind << 20)) *
                    UINT64_C(0x9e3779b97f4a7c15);
    uint32_t *place = &recent[hash >> (64 - RECENT_BITS)];
    uint32_t edge = __atomic_load_n(place, __ATOMIC_ACQUIRE);

    if (edge && is_like(&call_edges[edge], caller, site, target, kind))
        return edge;
    lock(&callgraph_lock);
    edge = find_or_add(from, site, target, kind, hash);
    __atomic_store_n(place, edge, __ATOMIC_RELEASE);
    unlock(&callgraph_lock);
    return edge;
}

void call_edges_note_unmapped(uint64_t start, uint64_t end)
{
    bool has_targets = false;

    lock(&callgraph_lock);
    for (size_t module = 1; module < uses.size / sizeof(*uses.items); module++) {
        struct module_use *use = &uses.items[module];

        if (use->high && use->low < end && use->high >= start) {
            has_targets = true;
            use->high = start <= use->low && end > use->high ? 0 : use->high;
        }
    }
    if (has_targets) {
        memset(recent, 0, sizeof(recent));
        call_edges_generation++;
    }
    unlock(&callgraph_lock);
}
