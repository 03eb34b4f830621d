/*
 * For the models and the call graph, translated code appends what it does to a log in each thread.
 * The tools read it in batches: when it is full, and whenever the thread enters the engine.
 */
#pragma once

#include "translator/cache/code_cache.h"

enum entry_kind {
    ENTRY_FETCH, /* the first three have an address, and go in the order of their quantities */
    ENTRY_LOAD,
    ENTRY_STORE,
    ENTRY_UPDATE, /* a load, and then a store to the same address */
    ENTRY_BRANCH, /* its size is an `enum branch_entry` */
    ENTRY_RUN,    /* a word of a run of a trace; its size is an `enum run_entry` */
    ENTRY_CALL,   /* a `struct call_entry`, which only the call graph reads */
};

/* The value of a BRANCH_TRANSFER is the target of a call, a return or a jump. */
enum branch_entry { BRANCH_NOT_TAKEN = 1, BRANCH_TAKEN, BRANCH_TRANSFER };
enum run_entry { RUN_START = 1, RUN_VALUE };

/* Set in the address of a fetch, so that no block of code passes for one of data. */
#define CODE_MARK (UINT64_C(1) << 63)

struct entry {
    uint64_t value;
    uint32_t info; /* from the top: the step, 3 bits of kind, and 7 bits of size less 1 */
    uint32_t unused;
};

/* A call, a return or a jump that has just been made. It takes the room of two entries. */
struct call_entry {
    int64_t cost;  /* of what has run since the last one */
    uint32_t info; /* its size is FLOW_CALL, FLOW_RETURN, FLOW_JUMP or FLOW_INDIRECT_JUMP */
    uint32_t unused;
    uint64_t stack, target;
};

static inline uint32_t entry_info(const struct step *step, enum entry_kind kind, unsigned size)
{
    return (uint32_t)(step - cache.steps) << 10 | kind << 7 | (size - 1);
}

static inline const struct step *entry_step(uint32_t info)
{
    return &cache.steps[info >> 10];
}

static inline enum entry_kind entry_kind(uint32_t info)
{
    return info >> 7 & 7;
}

static inline unsigned entry_size(uint32_t info)
{
    return (info & 127) + 1;
}

static inline enum flow call_entry_flow(const struct call_entry *entry)
{
    return entry_size(entry->info);
}

static inline bool entry_begins_run(uint32_t info)
{
    return entry_kind(info) == ENTRY_RUN && entry_size(info) == RUN_START;
}

/* How far a run of a trace has come. */
struct log_extent {
    unsigned entries, steps;
    bool is_side_exit;
};

static inline struct log_extent log_extent_of(const struct exit *side_exit)
{
    return (struct log_extent){side_exit->logged, side_exit->step + 1U, true};
}
