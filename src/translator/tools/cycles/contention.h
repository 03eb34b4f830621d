/*
 * Threads that fight over a line. Each thread is modelled for a long stretch at a time, in which a
 * line changes hands only once. If a thread keeps finding that another has used a line, and has not
 * waited in between, the two would really have run side by side. So in its next stretch it loses
 * the line again and again: as often as the other wrote it in its own, but no faster than a line
 * can travel.
 */
#pragma once

#include "translator/tools/cycles/runs.h"

enum { CONTESTED_LINES = 64 };

/* All zeros is a thread that has lost no line. */
struct contention {
    uint32_t calls;      /* system calls, in any of which it may have waited for another thread */
    bool has_lost;       /* a line, since sampling.h last cleared this */
    uint64_t resumes_at; /* after a loss that has emptied the pipeline */
    struct contest {
        uint64_t line;
        uint64_t next_loss; /* the earliest time at which it can lose the line again */
        uint64_t load_ends; /* until when the last load from the line is in the pipeline */
        uint32_t calls;     /* when it last found that another thread had used the line */
        uint32_t losses_left, accesses_left;
        bool is_unwritten; /* the stretch began with a load, and has had no write */
    } contests[CONTESTED_LINES];
};

/* What an access has found. */
struct line_change {
    bool is_stale;   /* another thread has really written the line */
    bool takes_over; /* it writes the line, of which another thread has a copy */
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

/* For an access that has found no change. */
static inline bool contention_may_apply(const struct contention *contention, uint64_t line)
{
    return contention->contests[contest_slot(line)].line == line;
}

/* Notes an access at `now`. */
enum contest_state contention_access(struct contention *contention, uint64_t address,
                                     enum access access, struct line_change change, uint64_t now);
/* Notes a system call. `futex` is the address in a futex call, and otherwise 0. */
void contention_call(struct contention *contention, uint64_t futex, bool waits);
