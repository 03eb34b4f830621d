#include "translator/cache/pages.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/cache/code_cache.h"
#include "translator/cache/snapshots.h"

/* A page is guarded when it has been found busy this often, doubled for each guard that failed. */
enum { FIRST_HEAT = 8, MAX_FAILURES = 10 };

/* The value in `pages`. */
union page {
    uint64_t word;
    struct {
        uint32_t users; /* the first of a list in `users`, or 0 */
        uint16_t heat;
        uint8_t failures;
        bool is_guarded : 1, is_settled : 1;
        bool was_reprotected : 1; /* while it had traces */
    };
};

struct user {
    uint32_t trace, next;
};

static struct table pages; /* by address + 1 */
static struct pool user_pool;
static uint32_t user_count = 1;
static size_t guarded_count;
static struct span guarded = {UINT64_MAX, 0}; /* holds every page that has ever been guarded */
static bool may_guard = true;

static union page *page_at(uint64_t address)
{
    return (union page *)table_at(&pages, page_down(address) + 1);
}

static union page page_value(uint64_t address)
{
    return (union page){table_get(&pages, page_down(address) + 1)};
}

bool page_can_change(const struct mapping *mapping, uint64_t address)
{
    return mapping->is_shared ||
           (mapping->protection & PROT_WRITE && !page_value(address).is_guarded);
}

bool pages_make_room(void)
{
    /* Each step can lie in two pages, and read a slot in a third. */
    const size_t most = 3 * ((size_t)MAX_STEPS + 1);

    if (!user_pool.start)
        user_pool = pool_create(0, 64 * MIB);
    return table_reserve(&pages, most) &&
           pool_reserve(&user_pool, (user_count + most) * sizeof(struct user));
}

void page_add_trace(uint64_t address, uint32_t trace)
{
    union page *page = page_at(address);
    struct user *users = (struct user *)user_pool.start;

    if (page->users && users[page->users].trace == trace)
        return;
    users[user_count] = (struct user){trace, page->users};
    page->users = user_count++;
}

const void *page_start_trace(const struct mapping *mapping, uint64_t address, uint32_t trace)
{
    const void *is_suspended = NULL;

    if (page_at(address)->was_reprotected && !(mapping->protection & PROT_WRITE))
        is_suspended = snapshot_add_trace(mapping, address, trace);
    if (!is_suspended)
        page_add_trace(address, trace);
    return is_suspended;
}

bool page_resume(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);

    return mapping && (mapping->protection & (PROT_WRITE | PROT_EXEC)) == PROT_EXEC &&
           snapshot_resume(mapping, address);
}

static void drop_traces(union page *page)
{
    const struct user *users = (const struct user *)user_pool.start;

    for (; page->users; page->users = users[page->users].next)
        cache_drop(&cache.traces[users[page->users].trace]);
}

static bool overlaps(const struct span *span, uint64_t start, uint64_t end)
{
    return __atomic_load_n(&span->start, __ATOMIC_RELAXED) < end &&
           __atomic_load_n(&span->end, __ATOMIC_RELAXED) > start;
}

static bool is_open_for_kernel(uint64_t page)
{
    FOR_THREADS (each) {
        const struct kernel_writes *writes = &each->kernel_writes;

        for (unsigned i = __atomic_load_n(&writes->count, __ATOMIC_ACQUIRE); i--;)
            if (overlaps(&writes->spans[i], page, page + KERNEL_PAGE))
                return true;
    }
    return false;
}

/*
 * This and pages_open_for_kernel() each announce a range, and then look at the other's. So at least
 * one of them sees the conflict, though the other takes no lock.
 */
static bool claim_for_guard(uint64_t page)
{
    guarded = (struct span){MIN(guarded.start, page), MAX(guarded.end, page + KERNEL_PAGE)};
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return may_guard && !is_open_for_kernel(page);
}

void page_is_busy(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);
    union page *page = page_at(address);

    if (!mapping || mapping->is_shared == !!(mapping->protection & PROT_WRITE) ||
        page->is_guarded || page->is_settled || ++page->heat < FIRST_HEAT << page->failures)
        return;
    page->heat = 0;
    if (mapping->is_shared) {
        page->is_settled = true;
        drop_traces(page);
        return;
    }
    if (!claim_for_guard(page_down(address)) ||
        SYSCALL(mprotect, page_down(address), KERNEL_PAGE, PROT_READ | PROT_EXEC) != 0)
        return;
    page->is_guarded = true;
    guarded_count++;
    drop_traces(page);
}

void page_is_stale(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);

    if (mapping && mapping->is_shared)
        page_at(address)->heat = 0;
}

bool page_is_settled(const struct mapping *mapping, uint64_t address)
{
    return mapping->is_shared && !(mapping->protection & PROT_WRITE) &&
           page_value(address).is_settled;
}

static void reset(union page *page)
{
    drop_traces(page);
    guarded_count -= page->is_guarded;
    page->is_guarded = false;
}

static void forget(uint64_t address, union page *page)
{
    if (page->was_reprotected)
        snapshot_forget(address);
    page->was_reprotected = page->is_settled = false;
    reset(page);
}

static void suspend(uint64_t address, union page *page)
{
    if (page->was_reprotected)
        snapshot_suspend(address);
    page->was_reprotected |= page->users != 0;
    reset(page);
}

static void unguard(uint64_t address, union page *page)
{
    if (!page->is_guarded)
        return;
    forget(address, page);
    page->failures += page->failures < MAX_FAILURES;
    SYSCALL(mprotect, address, KERNEL_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

/* Walks the range or the table, whichever is shorter. */
static void for_pages(uint64_t start, uint64_t end, void (*visit)(uint64_t, union page *))
{
    start = page_down(start);
    if ((end - start) / KERNEL_PAGE < pages.capacity / 4) {
        for (uint64_t address = start; address < end; address += KERNEL_PAGE)
            if (page_value(address).word)
                visit(address, page_at(address));
        return;
    }
    for (struct table_entry *each = pages.entries; each < pages.entries + pages.capacity; each++)
        if (each->key > start && each->key <= end)
            visit(each->key - 1, (union page *)&each->value);
}

void pages_forget(uint64_t start, uint64_t end)
{
    for_pages(start, end, forget);
}

static void forget_listed(uint64_t start, uint64_t end)
{
    for (const struct mapping *each; (each = mapping_from(start)) && each->start < end;) {
        pages_forget(MAX(start, each->start), MIN(end, each->end));
        start = each->end;
    }
}

void pages_map(struct mapping mapping)
{
    forget_listed(mapping.start, mapping.end);
    mappings_add(mapping);
}

void pages_unmap(uint64_t start, uint64_t end)
{
    forget_listed(start, end);
    mappings_remove(start, end);
}

void pages_protect(uint64_t start, uint64_t end, int protection)
{
    while (start < end) {
        const struct mapping *next = mapping_from(start);
        struct mapping part = {.end = next ? next->start : end};

        if (next && next->start <= start)
            part = *next;
        part.start = start;
        part.end = start = MIN(part.end, end);
        /* Code that cannot be written, and still cannot, keeps its translations. */
        if (part.protection == protection && !(protection & PROT_WRITE))
            continue;
        part.protection = (uint8_t)protection;
        if (next && next->start <= part.start)
            for_pages(part.start, part.end, suspend);
        mappings_add(part);
    }
}

bool pages_unguard(uint64_t start, uint64_t end)
{
    size_t before = guarded_count;

    if (before)
        for_pages(start, end, unguard);
    return guarded_count != before;
}

bool page_allow_write(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);

    if (!mapping || mapping->is_shared || ~mapping->protection & (PROT_WRITE | PROT_EXEC))
        return false;
    /*
     * If it is not guarded, another thread has just lifted the guard, or is changing the page's
     * protection. Trying the write again then shows which.
     */
    return pages_unguard(address, address + 1) || is_open_for_kernel(page_down(address)) ||
           SYSCALL(mprotect, page_down(address), KERNEL_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) ==
               0;
}

static bool pages_are_guarded(void)
{
    return __atomic_load_n(&guarded_count, __ATOMIC_RELAXED);
}

void pages_open_for_kernel(struct thread *t, uint64_t start, uint64_t end)
{
    struct kernel_writes *writes = &t->kernel_writes;
    struct span *last = &writes->spans[ARRAY_SIZE(writes->spans) - 1];

    if (writes->count == ARRAY_SIZE(writes->spans)) {
        *last = (struct span){MIN(last->start, start), MAX(last->end, end)};
    } else {
        writes->spans[writes->count] = (struct span){start, end};
        __atomic_store_n(&writes->count, writes->count + 1, __ATOMIC_RELEASE);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (!overlaps(&guarded, start, end))
        return;
    lock(&engine_lock);
    pages_unguard(start, end);
    unlock(&engine_lock);
}

void pages_close_for_kernel(struct thread *t)
{
    __atomic_store_n(&t->kernel_writes.count, 0, __ATOMIC_RELEASE);
}

void pages_stop_guarding(void)
{
    if (!__atomic_load_n(&may_guard, __ATOMIC_ACQUIRE))
        return;
    lock(&engine_lock);
    pages_unguard(0, UINT64_MAX);
    __atomic_store_n(&may_guard, false, __ATOMIC_RELEASE);
    unlock(&engine_lock);
}

void pages_clear(void)
{
    for (struct table_entry *each = pages.entries; each < pages.entries + pages.capacity; each++)
        ((union page *)&each->value)->users = 0;
    pages_unguard(0, UINT64_MAX);
    table_clear(&pages);
    snapshots_clear();
    user_count = 1;
}

bool user_write(uint64_t to, const void *from, size_t size)
{
    if (copy_until_fault(pointer(to), from, size) == 0)
        return true;
    if (!pages_are_guarded())
        return false;
    lock(&engine_lock);
    pages_unguard(to, to + size);

    bool is_written = copy_until_fault(pointer(to), from, size) == 0;
    unlock(&engine_lock);
    return is_written;
}
