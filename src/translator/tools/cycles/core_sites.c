#include "translator/tools/cycles/core_sites.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/cycles/operations.h"
#include "translator/tools/cycles/page_use.h"
#include "translator/tools/sharing.h"
#include "translator/tools/sites.h"

/* There is one for each step in the code cache. */
struct sums {
    uint64_t whole_ticks, own_ticks;
};

static struct pool pool;
static size_t usable_count;
static uint64_t leftover_ticks;

static struct sums *sums_of(const struct step *step)
{
    size_t index = (size_t)(step - cache.steps);

    if (index < __atomic_load_n(&usable_count, __ATOMIC_ACQUIRE))
        return (struct sums *)pool.start + index;
    /* This is the lock that the tool has held over a fork. */
    lock(&page_use_lock);
    if (!pool.start)
        pool = pool_create(0, sizeof(struct sums) << STEP_BITS);
    while (!pool_reserve(&pool, (index + 1) * sizeof(struct sums)))
        memory_use_reserve();
    __atomic_store_n(&usable_count, pool.mapped / sizeof(struct sums), __ATOMIC_RELEASE);
    unlock(&page_use_lock);
    return (struct sums *)pool.start + index;
}

static void add(uint64_t *sum, uint64_t ticks)
{
    if (sharing_has_threads)
        __atomic_add_fetch(sum, ticks, __ATOMIC_RELAXED);
    else
        *sum += ticks;
}

void core_sites_add_run(const struct step *last, uint64_t ticks)
{
    add(&sums_of(last)->whole_ticks, ticks);
}

void core_sites_add_step(const struct step *step, uint64_t ticks)
{
    add(&sums_of(step)->own_ticks, ticks);
}

void core_share_out(uint64_t ticks, const struct step *first, const struct step *last,
                    uint64_t *shares)
{
    uint64_t weight_left = 0;

    for (const struct step *step = first; step <= last; step++)
        weight_left += operations_issue_ticks(step);
    for (const struct step *step = first; weight_left; step++) {
        uint64_t share = ticks * operations_issue_ticks(step) / weight_left;

        shares[step - first] += share;
        ticks -= share;
        weight_left -= operations_issue_ticks(step);
    }
}

static uint64_t take(uint64_t *sum)
{
    return __atomic_load_n(sum, __ATOMIC_RELAXED) ? __atomic_exchange_n(sum, 0, __ATOMIC_RELAXED)
                                                  : 0;
}

static void flush_trace(const struct trace *trace)
{
    const struct step *steps = trace_steps(trace);
    uint64_t shares[MAX_STEPS];

    memset(shares, 0, trace->step_count * sizeof(*shares));
    for (unsigned i = 0; i < trace->step_count && trace->first_step + i < usable_count; i++) {
        uint64_t whole_ticks = take(&sums_of(&steps[i])->whole_ticks);

        shares[i] += take(&sums_of(&steps[i])->own_ticks);
        if (whole_ticks)
            core_share_out(whole_ticks, steps, &steps[i], shares);
    }
    for (unsigned i = 0; i < trace->step_count; i++) {
        uint64_t ticks = shares[i] + leftover_ticks;

        leftover_ticks = ticks % TICKS_PER_CYCLE;
        if (ticks >= TICKS_PER_CYCLE)
            sites_add_event(&steps[i], SIM_CYCLES_CORE, (int64_t)(ticks / TICKS_PER_CYCLE));
    }
}

void core_sites_flush(void)
{
    for (uint32_t i = 1; usable_count && i < cache.trace_count; i++)
        flush_trace(&cache.traces[i]);
}

void core_sites_clear(void)
{
    if (usable_count)
        SYSCALL(madvise, pool.start, pool.mapped, MADV_DONTNEED);
}
