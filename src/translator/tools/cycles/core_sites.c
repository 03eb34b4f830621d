#include "translator/tools/cycles/core_sites.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/cache/code_cache.h"
#include "translator/tools/cycles/operations.h"
#include "translator/tools/cycles/page_use.h"
#include "translator/tools/sites.h"

static struct pool pool;
static size_t usable_size;
static uint64_t leftover_ticks;

uint64_t *core_sites_ticks(void)
{
    size_t size = operations_count() * sizeof(uint64_t);

    if (size <= __atomic_load_n(&usable_size, __ATOMIC_ACQUIRE))
        return (uint64_t *)pool.start;
    /* This is the lock that the tool has held over a fork. */
    lock(&page_use_lock);
    if (!pool.start)
        pool = pool_create(0, OPERATIONS_SIZE);
    while (!pool_reserve(&pool, size))
        memory_use_reserve();
    __atomic_store_n(&usable_size, pool.mapped, __ATOMIC_RELEASE);
    unlock(&page_use_lock);
    return (uint64_t *)pool.start;
}

static void spread(uint64_t ticks, const struct step *first, const struct step *last)
{
    for (const struct step *step = first; step <= last; step++) {
        uint64_t share = ticks / (uint64_t)(last - step + 1);

        ticks -= share;
        share += leftover_ticks;
        leftover_ticks = share % TICKS_PER_CYCLE;
        if (share >= TICKS_PER_CYCLE)
            sites_add_event(step, SIM_CYCLES_CORE, (int64_t)(share / TICKS_PER_CYCLE));
    }
}

/* The time to issue a block comes at the branch that ends it, and is spread over its steps. */
void core_sites_flush(void)
{
    size_t count = MIN(operations_count(), usable_size / sizeof(uint64_t));
    const struct step *steps = NULL, *block = NULL;
    uint64_t *ticks = (uint64_t *)pool.start;

    for (size_t i = 0; i < count; i++) {
        const struct operation *op = &operations[i];

        if (op->step == NO_STEP) {
            block = steps = &cache.steps[op->first_step];
            continue;
        }
        if (__atomic_load_n(&ticks[i], __ATOMIC_RELAXED))
            spread(__atomic_exchange_n(&ticks[i], 0, __ATOMIC_RELAXED),
                   op->kind >= OPERATION_INDIRECT ? block : steps + op->step, steps + op->step);
        if (op->kind == OPERATION_JUMP || op->kind == OPERATION_INDIRECT)
            block = steps + op->step + 1;
    }
}

void core_sites_clear(void)
{
    if (usable_size)
        SYSCALL(madvise, pool.start, usable_size, MADV_DONTNEED);
}
