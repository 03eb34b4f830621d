/*
 * Tells a thread when another has written a cache line since it last used that line. Each thread's
 * accesses are modelled in batches, so a line changes hands at most once in a batch.
 */
#pragma once

#include "translator/tools/tool.h"

enum { SHARING_BITS = 14, SHARING_SLOTS = 1 << SHARING_BITS };

/* The low bits of a slot. The line's number is above them. */
enum { SHARING_WAS_READ = 1, SHARING_WRITE = 2, SHARING_LINE_SHIFT = 20 };

/*
 * The last write to each of the lines that were written most recently. The process has one of
 * these, and each thread has a copy of the slots as it last saw them.
 */
struct last_writes {
    uint64_t slots[SHARING_SLOTS];
};

/* Set once the process has started a thread. Until then there is nothing to note. */
extern bool sharing_has_threads;
extern const struct tool sharing_tool;

bool sharing_update(uint64_t *shared, uint64_t *seen, uint64_t line, bool is_write);

/* Notes an access, and returns whether it is the thread's first since another wrote the line. */
static inline bool sharing_access(struct last_writes *shared, struct last_writes *seen,
                                  uint64_t line, bool is_write)
{
    size_t slot = (line + (line >> SHARING_BITS) * 1237) % SHARING_SLOTS;
    uint64_t last = __atomic_load_n(&shared->slots[slot], __ATOMIC_RELAXED);
    bool is_owned = !((last ^ line << SHARING_LINE_SHIFT) &
                      (UINT64_MAX << SHARING_LINE_SHIFT | SHARING_WAS_READ));

    if (__builtin_expect(last == seen->slots[slot] && (is_owned | !is_write), 1))
        return false;
    return sharing_update(&shared->slots[slot], &seen->slots[slot], line, is_write);
}
