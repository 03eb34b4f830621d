#include "translator/base/memory.h"

#include <elf.h>
#include <sys/mman.h>

#include "translator/base/journal.h"

#define HUGE_PAGE (2 * MIB)
#define THREADS_HEADROOM (65536 * MIB)
#define RESERVE_SIZE (2 * MIB)

enum { PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
enum { ADVICE_POPULATE = 23 }; /* MADV_POPULATE_WRITE, of Linux 5.14 */
enum { ADVICE_COLLAPSE = 25 }; /* MADV_COLLAPSE, of Linux 6.1 */

bool memory_is_short;

static void *reserve;
static uint64_t next_pool, next_mapping, next_thread;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives this name */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier) */

void memory_start(void)
{
    next_pool = DATA_BASE;
    next_mapping = DATA_BASE + 16384 * MIB;
    next_thread = THREADS_BASE;
}

void *memory_map(size_t size)
{
    /* The address is a hint. It keeps the program's own mappings where they would be without us. */
    uint64_t slack = size % HUGE_PAGE ? 0 : HUGE_PAGE - KERNEL_PAGE;
    uint64_t start = __atomic_fetch_add(&next_mapping, page_up(size) + slack, __ATOMIC_RELAXED);
    uint64_t hint = (start + slack) & ~slack;
    long address = SYSCALL(mmap, hint < LAST_CODE_BASE - 1024 * MIB ? hint : 0, size,
                           PROT_READ | PROT_WRITE, PRIVATE, -1);

    return is_error(address) ? NULL : pointer((uint64_t)address);
}

void *memory_map_or_end(size_t size)
{
    void *memory;

    while (!(memory = memory_map(size)))
        memory_use_reserve();
    return memory;
}

void *memory_map_thread(size_t size)
{
    size = (size + HUGE_PAGE - 1) & -HUGE_PAGE;

    long address = SYSCALL(mmap, next_thread, size, PROT_READ | PROT_WRITE, PRIVATE, -1);

    if (is_error(address))
        return NULL;
    SYSCALL(madvise, address, size, MADV_NOHUGEPAGE);
    next_thread += size;
    return pointer((uint64_t)address);
}

void memory_unmap(void *memory, size_t size)
{
    if (memory)
        SYSCALL(munmap, memory, size);
}

void memory_take_reserve(void)
{
    reserve = memory_map(RESERVE_SIZE);
}

void memory_use_reserve(void)
{
    void *taken = __atomic_exchange_n(&reserve, NULL, __ATOMIC_RELAXED);

    if (!taken)
        journal_abort(SIM_NO_MEMORY, 0, "");
    memory_is_short = true;
    memory_unmap(taken, RESERVE_SIZE);
}

void *memory_map_large(size_t size)
{
    void *memory = memory_map(size);

    if (memory && size >= HUGE_PAGE)
        SYSCALL(madvise, memory, size, MADV_HUGEPAGE);
    return memory;
}

void memory_make_huge(const void *start, size_t size)
{
    uint64_t first = (uint64_t)start & -HUGE_PAGE;
    uint64_t end = ((uint64_t)start + size + HUGE_PAGE - 1) & -HUGE_PAGE;

    SYSCALL(madvise, first, end - first, MADV_HUGEPAGE);
    SYSCALL(madvise, first, end - first, ADVICE_COLLAPSE);
}

void *memory_keep(size_t size)
{
    static struct lock guard;
    static uint8_t *next;
    static size_t left;

    size = (size + 15) & -(size_t)16;
    lock(&guard);
    if (size > left) {
        left = MAX(page_up(size), 256 * KIB);
        while (!(next = memory_map_large(left)))
            memory_use_reserve();
    }

    void *memory = next;
    next += size;
    left -= size;
    unlock(&guard);
    return memory;
}

/* Segments that are aligned for larger pages leave gaps, in which the program may get mappings. */
static bool is_in_engine(uint64_t start, uint64_t end)
{
    uint64_t base = (uint64_t)&__ehdr_start;
    const Elf64_Phdr *segments = pointer(base + __ehdr_start.e_phoff);

    for (const Elf64_Phdr *each = segments; each < segments + __ehdr_start.e_phnum; each++)
        if (each->p_type == PT_LOAD && start < base + each->p_vaddr + each->p_memsz &&
            end > page_down(base + each->p_vaddr))
            return true;
    return false;
}

bool memory_is_fixed(uint64_t start, uint64_t end)
{
    return memory_is_set_aside(start, end) || is_in_engine(start, end);
}

bool memory_is_set_aside(uint64_t start, uint64_t end)
{
    return start < next_thread + THREADS_HEADROOM && end > DATA_BASE;
}

bool memory_is_free(uint64_t start, size_t size)
{
    long address = SYSCALL(mmap, start, size, PROT_NONE, PRIVATE, -1);

    if (!is_error(address))
        SYSCALL(munmap, address, size);
    return (uint64_t)address == start;
}

struct pool pool_create(uint64_t address, size_t capacity)
{
    struct pool pool = {.start = pointer(address), .capacity = capacity, .is_code = address};

    if (!address) {
        pool.start = pointer(next_pool);
        next_pool += (capacity + HUGE_PAGE - 1) & -HUGE_PAGE;
    }
    return pool;
}

static size_t growth_unit(const struct pool *pool, size_t size)
{
    if (size > HUGE_PAGE)
        return HUGE_PAGE;
    return pool->mapped < 256 * KIB ? MAX(32 * KIB, KERNEL_PAGE) : 128 * KIB;
}

/*
 * Small programs start sooner with small pages, which cost less in a batch than by a fault each.
 * Large ones do best with huge pages.
 */
bool pool_grow(struct pool *pool, size_t size)
{
    uint64_t end = (uint64_t)pool->start + pool->mapped;
    bool is_small = size <= HUGE_PAGE;
    size_t unit = growth_unit(pool, size);
    size_t more = ((size + unit - 1) & -unit) - pool->mapped;
    int protection = PROT_READ | PROT_WRITE | (pool->is_code ? PROT_EXEC : 0);

    if (size > pool->capacity)
        return false;

    long address =
        SYSCALL(mmap, end, more, protection, PRIVATE | (is_small ? MAP_POPULATE : 0), -1);
    if ((uint64_t)address != end) {
        pool->is_blocked = !is_error(address);
        if (pool->is_blocked)
            SYSCALL(munmap, address, more);
        return false;
    }
    if (!is_small)
        SYSCALL(madvise, end, more, MADV_HUGEPAGE);
    pool->mapped += more;
    return true;
}

void pool_make_huge(struct pool *pool)
{
    if (pool_reserve(pool, HUGE_PAGE))
        memory_make_huge(pool->start, HUGE_PAGE);
}

bool table_grow(struct table *table)
{
    struct table old = *table;
    size_t capacity = old.capacity ? (old.capacity < 65536 ? 4 : 2) * old.capacity : 1024;
    struct table_entry *entries = memory_map_large(capacity * sizeof(*entries));

    if (!entries)
        return false;
    SYSCALL(madvise, entries, capacity * sizeof(*entries), ADVICE_POPULATE);
    *table = (struct table){entries, old.count, capacity};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *table_find(table, old.entries[i].key) = old.entries[i];
    table_clear(&old);
    return true;
}

uint64_t *table_at(struct table *table, uint64_t key)
{
    while (!table_reserve(table, 1))
        memory_use_reserve();

    struct table_entry *entry = table_find(table, key);
    table->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

void *table_object_at(struct table *table, uint64_t key, size_t size)
{
    uint64_t *known = table_at(table, key);

    if (!*known)
        *known = (uint64_t)memory_keep(size);
    return pointer(*known);
}

/* Each later entry whose search would pass the gap moves into it. */
uint64_t table_remove(struct table *table, uint64_t key)
{
    struct table_entry *entries = table->entries;
    const struct table_entry *found = table->count ? table_find(table, key) : NULL;

    if (!found || !found->key)
        return 0;

    uint64_t value = found->value;
    size_t mask = table->capacity - 1, gap = (size_t)(found - entries);
    for (size_t at = (gap + 1) & mask; entries[at].key; at = (at + 1) & mask) {
        if (((at - table_home_of(entries[at].key)) & mask) >= ((at - gap) & mask)) {
            entries[gap] = entries[at];
            gap = at;
        }
    }
    entries[gap] = (struct table_entry){0};
    table->count--;
    return value;
}

void table_clear(struct table *table)
{
    memory_unmap(table->entries, table->capacity * sizeof(*table->entries));
    *table = (struct table){0};
}
