#include "translator/cache/snapshots.h"

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/code_cache.h"

struct listed_trace {
    struct listed_trace *next;
    uint32_t trace;
};

struct snapshot {
    uint64_t *is_suspended;
    struct listed_trace *traces;
    uint16_t module;
    uint64_t words[]; /* of the whole page */
};

static struct table snapshots; /* by the page's address + 1 */
static struct pool pool;
static size_t used;

/* NULL without room. */
static void *take(size_t size)
{
    if (!pool.start)
        pool = pool_create(0, 32 * MIB);
    if (!pool_reserve(&pool, used + size))
        return NULL;
    used += size;
    return pool.start + used - size;
}

static struct snapshot *snapshot_of(uint64_t address)
{
    return pointer(table_get(&snapshots, page_down(address) + 1));
}

static struct snapshot *create(uint64_t address)
{
    struct snapshot *snapshot =
        table_reserve(&snapshots, 1) ? take(sizeof(*snapshot) + KERNEL_PAGE) : NULL;

    if (!snapshot)
        return NULL;
    snapshot->is_suspended = cache_add_constant(true);
    snapshot->traces = NULL;
    *table_at(&snapshots, page_down(address) + 1) = (uint64_t)snapshot;
    return snapshot;
}

/* The addresses from the first word that differs to the last. */
static struct span find_change(const uint64_t *old, const uint64_t *new, uint64_t page)
{
    size_t first = 0, end = KERNEL_PAGE / sizeof(*old);

    while (first < end && !((old[first] ^ new[first]) | (old[first + 1] ^ new[first + 1]) |
                            (old[first + 2] ^ new[first + 2]) | (old[first + 3] ^ new[first + 3])))
        first += 4;
    while (first < end && old[end - 1] == new[end - 1])
        end--;
    return (struct span){page + first * sizeof(*old), page + end * sizeof(*old)};
}

static bool has_changed(const struct trace *trace, const struct snapshot *old, struct span change)
{
    for (const struct step *step = trace_steps(trace); step <= trace_last_step(trace); step++) {
        uint64_t pc = step->pc, start = MAX(pc, change.start);
        uint64_t end = MIN(pc + step->length, change.end);

        if (start < end && memcmp((const uint8_t *)old->words + start % KERNEL_PAGE, pointer(start),
                                  end - start) != 0)
            return true;
    }
    return false;
}

/* A translation that failed has left its index on the list. */
static void drop_changed(struct snapshot *snapshot, struct span change)
{
    for (struct listed_trace **link = &snapshot->traces; *link;) {
        struct trace *trace = &cache.traces[(*link)->trace];
        bool is_live = (*link)->trace < cache.trace_count && !trace->is_dropped;

        if (is_live && (!change.end || has_changed(trace, snapshot, change)))
            cache_drop(trace);
        if (is_live && !trace->is_dropped)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
}

static bool resume(struct snapshot *snapshot, const struct mapping *mapping, uint64_t page)
{
    if (!*snapshot->is_suspended)
        return true;
    if (!user_read(&(char){0}, page, 1))
        return false;

    struct span change = {page, page + KERNEL_PAGE};

    if (snapshot->traces && snapshot->module == mapping->module)
        change = find_change(snapshot->words, pointer(page), page);
    if (change.start < change.end) {
        drop_changed(snapshot, snapshot->module == mapping->module ? change : (struct span){0});
        memcpy((uint8_t *)snapshot->words + change.start % KERNEL_PAGE, pointer(change.start),
               change.end - change.start);
    }
    snapshot->module = mapping->module;
    __atomic_store_n(snapshot->is_suspended, false, __ATOMIC_RELEASE);
    return true;
}

const void *snapshot_add_trace(const struct mapping *mapping, uint64_t address, uint32_t trace)
{
    struct snapshot *snapshot = snapshot_of(address);
    struct listed_trace *listed = take(sizeof(*listed));

    if (!listed || (!snapshot && !(snapshot = create(address))) ||
        !resume(snapshot, mapping, page_down(address)))
        return NULL;
    *listed = (struct listed_trace){snapshot->traces, trace};
    snapshot->traces = listed;
    return snapshot->is_suspended;
}

void snapshot_suspend(uint64_t address)
{
    struct snapshot *snapshot = snapshot_of(address);

    if (snapshot)
        __atomic_store_n(snapshot->is_suspended, true, __ATOMIC_RELEASE);
}

bool snapshot_resume(const struct mapping *mapping, uint64_t address)
{
    return resume(snapshot_of(address), mapping, page_down(address));
}

void snapshot_forget(uint64_t address)
{
    struct snapshot *snapshot = snapshot_of(address);

    if (!snapshot)
        return;
    drop_changed(snapshot, (struct span){0});
    snapshot_suspend(address);
}

void snapshots_clear(void)
{
    table_clear(&snapshots);
    used = 0;
}
