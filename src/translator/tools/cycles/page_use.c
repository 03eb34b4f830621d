#include "translator/tools/cycles/page_use.h"

#include "translator/base/journal.h"
#include "translator/base/memory.h"

struct range {
    uint64_t start, end;
};

struct lock page_use_lock;
uint32_t page_use_generation;

uint8_t **page_use_chunks;
uint8_t page_use_written_state = USE_WRITTEN;
static uint64_t held_bytes;
static struct pool shared_pool; /* the ranges that are shared, in no order */
static size_t shared_count;

void page_use_start(void)
{
    page_use_chunks = memory_map_or_end(ADDRESS_LIMIT / CHUNK_SPAN * sizeof(*page_use_chunks));
}

static void set_state(uint64_t address, uint8_t state)
{
    uint8_t **chunk = &page_use_chunks[address % ADDRESS_LIMIT / CHUNK_SPAN];

    if (!*chunk)
        __atomic_store_n(chunk, memory_map_or_end(CHUNK_SPAN / PAGE), __ATOMIC_RELEASE);
    __atomic_store_n(&(*chunk)[address % CHUNK_SPAN / PAGE], state, __ATOMIC_RELAXED);
}

/* The first page in [address, end) that has been used, or `end` if there is none. */
static uint64_t next_used(uint64_t address, uint64_t end)
{
    while (address < MIN(end, ADDRESS_LIMIT)) {
        if (!page_use_chunks[address / CHUNK_SPAN])
            address += CHUNK_SPAN - address % CHUNK_SPAN;
        else if (page_use_state(address) == USE_NONE)
            address += PAGE;
        else
            return address;
    }
    return end;
}

static bool is_shared(uint64_t address)
{
    const struct range *ranges = (struct range *)shared_pool.start;

    for (size_t i = 0; i < shared_count; i++)
        if (address >= ranges[i].start && address < ranges[i].end)
            return true;
    return false;
}

static void add_shared(uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    if (!shared_pool.start)
        shared_pool = pool_create(0, 64 * MIB);
    while (!pool_reserve(&shared_pool, (shared_count + 1) * sizeof(struct range)))
        memory_use_reserve();
    ((struct range *)shared_pool.start)[shared_count++] = (struct range){start, end};
}

static void remove_shared(uint64_t start, uint64_t end)
{
    struct range *ranges = (struct range *)shared_pool.start;

    for (size_t i = shared_count; i-- > 0;) {
        struct range old = ranges[i];

        if (old.start >= end || old.end <= start)
            continue;
        ranges[i] = ranges[--shared_count];
        add_shared(old.start, start);
        add_shared(end, old.end);
    }
}

/* Counts add up over processes, so each adds only what takes it above the largest so far. */
static uint64_t raise_peak(void)
{
    uint64_t *peak = &journal_header()->peak_memory;
    uint64_t old = __atomic_load_n(peak, __ATOMIC_RELAXED);

    while (old < held_bytes)
        if (__atomic_compare_exchange_n(peak, &old, held_bytes, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return held_bytes - old;
    return 0;
}

bool page_use_read(uint64_t address, struct costs *costs)
{
    if (page_use_state(address) != USE_NONE)
        return false;
    lock(&page_use_lock);
    if (page_use_state(address) == USE_NONE)
        set_state(address, USE_READ);
    unlock(&page_use_lock);
    costs->kernel_ticks += TICKS_PAGE_READ;
    return true;
}

static void add_written(uint64_t address, struct costs *costs)
{
    costs->kernel_ticks += TICKS_PAGE_WRITE;
    if (is_shared(address)) {
        set_state(address, USE_WRITTEN_SHARED);
        return;
    }
    held_bytes += page_use_state(address) < USE_WRITTEN ? PAGE : 0;
    set_state(address, page_use_written_state);
    costs->page_faults++;
    costs->peak_growth += raise_peak();
}

bool page_use_write(uint64_t address, struct costs *costs)
{
    if (page_use_is_writable(page_use_state(address)))
        return false;
    lock(&page_use_lock);

    bool is_first = !page_use_is_writable(page_use_state(address));
    if (is_first)
        add_written(address, costs);
    unlock(&page_use_lock);
    return is_first;
}

static void forget(uint64_t start, uint64_t end)
{
    for (uint64_t page = next_used(start, end); page < end; page = next_used(page + PAGE, end)) {
        held_bytes -= page_use_state(page) >= USE_WRITTEN ? PAGE : 0;
        set_state(page, USE_NONE);
        __atomic_store_n(&page_use_generation, page_use_generation + 1, __ATOMIC_RELAXED);
    }
}

void page_use_discard(uint64_t start, uint64_t end)
{
    lock(&page_use_lock);
    forget(start, end);
    unlock(&page_use_lock);
}

void page_use_release(uint64_t start, uint64_t end)
{
    lock(&page_use_lock);
    forget(start, end);
    remove_shared(start, end);
    unlock(&page_use_lock);
}

void page_use_share(uint64_t start, uint64_t end)
{
    lock(&page_use_lock);
    add_shared(start, end);
    unlock(&page_use_lock);
}

void page_use_move(uint64_t from, uint64_t old_size, uint64_t to, uint64_t new_size)
{
    uint64_t end = from + MIN(old_size, new_size);

    page_use_release(end, from + old_size);
    page_use_release(to == from ? end : to, to + new_size);
    lock(&page_use_lock);
    if (is_shared(from)) {
        remove_shared(from, end);
        add_shared(to, to + new_size);
    }
    for (uint64_t page = to == from ? end : next_used(from, end); page < end;
         page = next_used(page + PAGE, end)) {
        set_state(page - from + to, page_use_state(page));
        set_state(page, USE_NONE);
    }
    __atomic_store_n(&page_use_generation, page_use_generation + 1, __ATOMIC_RELAXED);
    unlock(&page_use_lock);
}

uint64_t page_use_held_pages(void)
{
    return __atomic_load_n(&held_bytes, __ATOMIC_RELAXED) / PAGE;
}

void page_use_after_fork(void)
{
    page_use_written_state =
        page_use_written_state == UINT8_MAX ? USE_WRITTEN : page_use_written_state + 1;
    page_use_generation++;
}
