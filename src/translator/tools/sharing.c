#include "translator/tools/sharing.h"

#include <linux/sched.h>

#include "translator/base/memory.h"

bool sharing_has_threads;

static uint16_t *chunk_of(struct sharers *sharers, uint64_t line)
{
    uint16_t **slot = &sharers->chunks[line / LINES_IN_CHUNK % SHARER_CHUNKS];
    uint16_t *chunk = __atomic_load_n(slot, __ATOMIC_ACQUIRE), *fresh;

    if (chunk)
        return chunk;
    fresh = memory_map_or_end(LINES_IN_CHUNK * sizeof(*fresh));
    if (__atomic_compare_exchange_n(slot, &chunk, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    memory_unmap(fresh, LINES_IN_CHUNK * sizeof(*fresh));
    return chunk;
}

enum { SERIAL_BITS = 16 };

static void note_change(struct sharers *sharers, uint64_t line)
{
    uint32_t serial = __atomic_fetch_add(&sharers->change_count, 1, __ATOMIC_RELAXED);

    __atomic_store_n(&sharers->changes[serial % SHARER_CHANGES],
                     line << SERIAL_BITS | (uint16_t)serial, __ATOMIC_RELEASE);
}

bool sharing_visit_changes(const struct sharers *sharers, uint32_t *seen,
                           void (*visit)(void *context, uint64_t line), void *context)
{
    uint32_t serial = *seen;

    *seen = __atomic_load_n(&sharers->change_count, __ATOMIC_RELAXED);
    if (*seen - serial > SHARER_CHANGES)
        return false;
    for (; serial != *seen; serial++) {
        uint64_t change =
            __atomic_load_n(&sharers->changes[serial % SHARER_CHANGES], __ATOMIC_ACQUIRE);

        /* It has been overwritten, or is still being written. */
        if ((uint16_t)change != (uint16_t)serial || !change)
            return false;
        visit(context, change >> SERIAL_BITS);
    }
    return true;
}

/* There is no lock. A race between two threads loses one miss, or adds one. */
bool sharing_update(struct sharers *sharers, unsigned own_bit, uint64_t line, bool is_write)
{
    uint16_t *state = &chunk_of(sharers, line)[line % LINES_IN_CHUNK];
    unsigned old = __atomic_load_n(state, __ATOMIC_RELAXED);
    unsigned holders = old % (1 << SHARER_BITS), losers = old >> SHARER_BITS;
    bool is_stale = losers & own_bit, has_other_holder = holders & ~own_bit;

    losers = (is_write ? losers | holders : losers) & ~own_bit;
    holders = is_write ? own_bit : holders | own_bit;
    __atomic_store_n(state, losers << SHARER_BITS | holders, __ATOMIC_RELAXED);
    if (has_other_holder)
        note_change(sharers, line);
    return is_stale;
}

/* The parent of a vfork waits, so its child is no second thread. */
static void start_thread(struct thread *child, const struct thread *parent)
{
    static unsigned started;

    child->tools.sharer = parent->tools.sharer;
    if (child->birth.flags & CLONE_VFORK)
        return;
    child->tools.sharer = 1 + started++ % (SHARER_BITS - 1);
    sharing_has_threads = true;
}

const struct tool sharing_tool = {.start_thread = start_thread};
