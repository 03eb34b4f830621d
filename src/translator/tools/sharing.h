/*
 * Tells a thread when another has written a cache line since it last used that line. Each thread's
 * accesses are modelled in batches, so a line changes hands at most once in a batch.
 */
#pragma once

#include "translator/tools/tool.h"

/* The first thread has a bit to itself. The others take the rest in turn. */
enum { SHARER_BITS = 8 };
/* The chunks cover 32 TiB. Lines that lie exactly so far apart are taken for one. */
enum { LINES_IN_CHUNK = 1 << 22, SHARER_CHUNKS = 1 << 17, SHARER_CHANGES = 1024 };

/*
 * For each line, the low byte has a bit for each thread that holds a copy, and the high byte one
 * for each whose copy has been overwritten. All zeros is a process whose threads have used nothing.
 */
struct sharers {
    uint16_t *chunks[SHARER_CHUNKS];
    /* The last lines that a thread has used while another held them, each beside its number. */
    uint32_t change_count;
    uint64_t changes[SHARER_CHANGES];
};

/* Set once the process has started a thread. Until then there is nothing to note. */
extern bool sharing_has_threads;
extern const struct tool sharing_tool;

static inline unsigned sharing_bit_of(const struct thread *thread)
{
    return 1U << thread->tools.sharer;
}

bool sharing_update(struct sharers *sharers, unsigned own_bit, uint64_t line, bool is_write);

/*
 * For a thread that skips sharing_access() on the lines that it holds. This visits each line that
 * has changed hands since `*seen` was last set here. Returns false if some are no longer known.
 */
bool sharing_visit_changes(const struct sharers *sharers, uint32_t *seen,
                           void (*visit)(void *context, uint64_t line), void *context);

static inline unsigned sharing_holders(const struct sharers *sharers, uint64_t line)
{
    const uint16_t *chunk =
        __atomic_load_n(&sharers->chunks[line / LINES_IN_CHUNK % SHARER_CHUNKS], __ATOMIC_ACQUIRE);

    return chunk ? (uint8_t)__atomic_load_n(&chunk[line % LINES_IN_CHUNK], __ATOMIC_RELAXED) : 0;
}

/* Whether an access leaves the line's holders as they are. */
static inline bool sharing_is_held(unsigned holders, unsigned own_bit, bool is_write)
{
    return (holders & (own_bit | -(unsigned)is_write)) == own_bit;
}

/* Notes an access, and returns whether it is the thread's first since another wrote the line. */
static inline bool sharing_access(struct sharers *sharers, unsigned own_bit, uint64_t line,
                                  bool is_write)
{
    if (__builtin_expect(sharing_is_held(sharing_holders(sharers, line), own_bit, is_write), 1))
        return false;
    return sharing_update(sharers, own_bit, line, is_write);
}
