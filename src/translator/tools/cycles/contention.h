/*
 * Threads that fight over a line. Each thread is modelled for a long stretch at a time, in which a
 * line changes hands only once. If two threads keep taking a line from each other and neither has
 * waited in between, they would really have run side by side. So in its next stretch a thread loses
 * the line again and again: as often as the other wrote it in its own, but no faster than a line
 * can travel.
 */
#pragma once

#include "translator/tools/cycles/runs.h"

enum { CONTESTED_LINES = 64 };

/* All zeros is a thread that has lost no line. */
struct contention {
    uint32_t calls; /* system calls, in any of which it may have waited for another thread */
    struct contest {
        uint64_t line;
        uint64_t next_loss; /* the earliest time at which it can lose the line again */
        uint32_t calls;     /* when it last found that another thread had written the line */
        uint32_t losses_left, accesses_left;
    } contests[CONTESTED_LINES];
};

enum contest_state {
    NOT_CONTESTED,
    CONTESTED, /* the next access must be noted too */
    LOST,      /* the same, and this one misses */
};

static inline size_t contest_slot(uint64_t line)
{
    return slot_of(line, CONTESTED_LINES);
}

static inline bool contention_may_apply(const struct contention *contention, uint64_t line,
                                        bool is_stale)
{
    return is_stale || contention->contests[contest_slot(line)].line == line;
}

/* Notes an access at `now`. It `is_stale` if another thread has really written the line. */
enum contest_state contention_access(struct contention *contention, uint64_t line, bool is_write,
                                     bool is_stale, uint64_t now);
