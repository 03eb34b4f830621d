#include "translator/tools/heap/ledger.h"

#include "translator/tools/counts.h"
#include "translator/tools/sites.h"

struct origin {
    struct step caller;
    uint32_t path;
    uint64_t allocations, bytes, held;
    uint64_t reported; /* the part of `held` that has been counted as never freed */
    /* If `peaks_seen` is behind, it has not changed since the last peak, and `held` is the answer.
     */
    uint64_t held_at_peak, peaks_seen;
    bool is_inherited;
};

struct lock heap_lock;
bool heap_is_shared;
struct blocks heap_blocks;

static struct pool origin_pool;
static struct origin *origins;
static uint32_t origin_count = 1;
static struct table origin_by_place;

/* The bytes of the blocks that were allocated while counting was on. */
static uint64_t held, peaks;
static struct sim_heap history = {.slice = 1};
static uint32_t serial;

static __attribute__((noinline)) uint32_t add_origin(const struct allocator_call *call,
                                                     uint64_t key)
{
    if (!origins) {
        origin_pool = pool_create(0, MAX_OWNERS * sizeof(*origins));
        origins = (struct origin *)origin_pool.start;
    }
    while (!pool_reserve(&origin_pool, (origin_count + 1) * sizeof(*origins)))
        memory_use_reserve();
    origins[origin_count] = (struct origin){
        {call->caller, .module = call->module, .flags = call->is_counted ? 0 : STEP_UNCOUNTED},
        call->path};
    *table_at(&origin_by_place, key) = origin_count;
    return origin_count++;
}

uint32_t ledger_origin(const struct allocator_call *call)
{
    uint64_t place = call->path ? call->path : (uint64_t)call->module << 48 | call->caller;
    uint64_t key = place | (uint64_t)call->is_counted << 47;
    uint32_t number = (uint32_t)table_get(&origin_by_place, key);

    return number ? number : add_origin(call, key);
}

/*
 * A thread that finds the lock taken stays away for some microseconds. The holder then serves many
 * calls while the ledger is in its cache, which is faster than moving that for each.
 */
void ledger_wait_for_lock(void)
{
    enum { FIRST_PAUSES = 64, LAST_PAUSES = 1024 };

    for (int pauses = FIRST_PAUSES; pauses <= LAST_PAUSES; pauses *= 2) {
        for (int i = 0; i < pauses; i++)
            pause_in_spin_loop();
        if (try_lock(&heap_lock))
            return;
    }
    lock(&heap_lock);
}

uint32_t ledger_origin_path(uint32_t origin)
{
    return origins[origin].path;
}

static void widen_slices(void)
{
    for (size_t i = 0; i < SIM_HEAP_SLICES / 2; i++)
        history.held[i] = MAX(history.held[2 * i], history.held[2 * i + 1]);
    memset(&history.held[SIM_HEAP_SLICES / 2], 0, sizeof(history.held) / 2);
    history.slice *= 2;
}

/* A slice's length is a power of two. */
static uint64_t slice_at(uint64_t instructions)
{
    return instructions >> __builtin_ctzll(history.slice);
}

static __attribute__((noinline)) void begin_slices_since(uint64_t before)
{
    while (slice_at(history.instructions) >= SIM_HEAP_SLICES)
        widen_slices();
    for (uint64_t i = slice_at(before) + 1; i <= slice_at(history.instructions); i++)
        history.held[i] = held;
}

static inline void pass_time(struct thread *t)
{
    uint64_t before = history.instructions;

    history.instructions += t->tools.counts[SIM_INSTRUCTIONS] - t->tools.heap.instructions;
    t->tools.heap.instructions = t->tools.counts[SIM_INSTRUCTIONS];
    if ((before ^ history.instructions) >= history.slice)
        begin_slices_since(before);
}

void ledger_pass_time(struct thread *t)
{
    pass_time(t);
}

static void note_last_peak(struct origin *origin)
{
    if (origin->peaks_seen != peaks)
        origin->held_at_peak = origin->held;
    origin->peaks_seen = peaks;
}

static inline void change_held(struct origin *origin, uint64_t change)
{
    if (origin->caller.flags & STEP_UNCOUNTED)
        return;
    note_last_peak(origin);
    origin->held += change;
    held += change;
}

/* Counts add up over processes, so each adds only what takes it above the largest so far. */
static void raise_peak(struct thread *t, const struct origin *origin)
{
    uint64_t *largest = &journal_header()->peak_heap;
    uint64_t old = __atomic_load_n(largest, __ATOMIC_RELAXED);

    history.peak = held;
    peaks++;
    while (old < held && !__atomic_compare_exchange_n(largest, &old, held, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
        continue;
    if (old < held)
        count_amount(t, &origin->caller, SIM_PEAK_HEAP, (int64_t)(held - old));
}

static inline void hold(struct thread *t, struct block block)
{
    /* The allocator has taken the old one back by some way that has no hook. */
    struct block replaced = blocks_add(&heap_blocks, block);
    uint64_t *in_slice = &history.held[slice_at(history.instructions)];

    if (replaced.start)
        change_held(&origins[replaced.owner], -(uint64_t)replaced.size);
    change_held(&origins[block.owner], block.size);
    *in_slice = MAX(*in_slice, held);
    if (held > history.peak)
        raise_peak(t, &origins[block.owner]);
}

void ledger_restore(struct thread *t, struct block block)
{
    pass_time(t);
    hold(t, block);
}

void ledger_allocate(struct thread *t, const struct allocator_call *call, uint64_t address)
{
    struct block block = block_of(address, call->size, ledger_origin(call));
    struct origin *origin = &origins[block.owner];

    pass_time(t);
    origin->allocations++;
    origin->bytes += block.size;
    count_amount(t, &origin->caller, SIM_ALLOCATIONS, 1);
    count_amount(t, &origin->caller, SIM_ALLOCATED_BYTES, (int64_t)block.size);
    hold(t, block);
}

struct block ledger_free(struct thread *t, uint64_t address)
{
    struct block block = blocks_remove(&heap_blocks, address);

    pass_time(t);
    if (block.start)
        change_held(&origins[block.owner], -(uint64_t)block.size);
    return block;
}

void ledger_after_fork(void)
{
    for (uint32_t i = 1; i < origin_count; i++) {
        origins[i].allocations = origins[i].bytes = 0;
        origins[i].is_inherited = true;
    }
    table_clear(&origin_by_place);
    history = (struct sim_heap){.peak = held, .slice = 1, .held = {held}};
    peaks++;
    serial = 0;
}

/* An exec can fail, so this can come again, and then counts only the change. */
static void count_never_freed(const struct thread *t)
{
    uint64_t sum = 0;

    for (uint32_t i = 1; i < origin_count; i++) {
        struct origin *origin = &origins[i];
        uint64_t change = origin->is_inherited ? 0 : origin->held - origin->reported;

        origin->reported = origin->held;
        sum += change;
        if (change && settings.options & SIM_BY_SITE)
            sites_add_event(&origin->caller, SIM_LEAKED_BYTES, (int64_t)change);
    }
    journal_add((struct sim_record){.kind = SIM_THREAD,
                                    .pid = (uint32_t)t->process->pid,
                                    .id = (uint32_t)t->tid,
                                    .quantities = SIM_BIT(SIM_LEAKED_BYTES)},
                &sum, sizeof(sum), "");
}

static void write_origins(const struct thread *t)
{
    struct sim_record record = {.kind = SIM_HEAP, .pid = (uint32_t)t->process->pid};

    record.id = serial = serial ? serial : journal_serial();
    journal_add(record, &history, sizeof(history), "");
    record.kind = SIM_ORIGIN;
    for (uint32_t i = 1; i < origin_count; i++) {
        struct origin *origin = &origins[i];

        note_last_peak(origin);

        const uint64_t sums[] = {origin->allocations, origin->bytes, origin->held_at_peak,
                                 origin->is_inherited ? 0 : origin->held};
        record.address = origin->path;
        record.quantities = SIM_HEAP_BITS;
        if (!(origin->caller.flags & STEP_UNCOUNTED) && (sums[0] || sums[2] || sums[3]))
            journal_add(record, sums, sizeof(sums), "");
        origin->allocations = origin->bytes = 0;
    }
}

void ledger_write(struct thread *t)
{
    if (wants(SIM_LEAKED_BYTES, SIM_LEAKED_BYTES))
        count_never_freed(t);
    if (settings.options & SIM_HEAP_STACKS)
        write_origins(t);
}
