/* What the tools have asked translated code to do, besides counting its runs. */
#pragma once

#include "translator/base/runtime.h"

struct probes {
    uint64_t fetch_size;  /* log the fetch of each block of code of this size, unless it is 0 */
    uint64_t data_size;   /* log loads and stores; of those in one such block, the first will do */
    bool logs_branches;   /* log each branch's direction or target */
    bool logs_runs;       /* log each run of a trace, for tools/cycles/operations.h */
    bool logs_calls;      /* log what the call graph needs */
    bool reports_repeats; /* leave the trace after a repeated instruction, for after_repeat() */
    bool reports_stacks;  /* leave it after a load of the stack pointer, for switch_stack() */
    bool counts_work;     /* add each instruction to `turn.work`, and leave after a time stamp */
    bool ends_turns;      /* check that after a backward or indirect branch, and leave at a pause */
};

/* It changes only while the cache is empty. tools.c fills it in. */
extern struct probes probes;

static inline bool log_has_entries(void)
{
    return probes.fetch_size || probes.data_size || probes.logs_branches;
}

/* The log then holds the runs' words alone, with no `struct entry` around each. */
static inline bool log_is_only_runs(void)
{
    return probes.logs_runs && !log_has_entries() && !probes.logs_calls;
}

/* Whether every trace logs. For the call graph alone, only those that leave a function do. */
static inline bool log_is_on(void)
{
    return probes.logs_runs || log_has_entries();
}
