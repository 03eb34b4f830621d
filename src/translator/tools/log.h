/*
 * For the models and the call graph, translated code appends what it does to a log in each thread.
 * The tools read it in batches: when it is full, and whenever the thread enters the engine.
 */
#pragma once

#include "translator/cache/code_cache.h"

/* The even ones are accesses, which have an address. */
enum entry_kind {
    ENTRY_FETCH = 0,
    ENTRY_LOAD = 2,
    ENTRY_STORE = 4,
    ENTRY_UPDATE = 6, /* a load, and then a store to the same address */
    ENTRY_BRANCH = 1, /* its size is an `enum branch_entry` */
    ENTRY_RUN = 3,    /* a word of a run of a trace; its size is an `enum run_entry` */
    ENTRY_CALL = 5,   /* a `struct call_entry`, which only the call graph reads */
};

enum branch_entry {
    BRANCH_NOT_TAKEN = 1, /* the value of these two is the branch's own address */
    BRANCH_TAKEN,
    BRANCH_CALL,   /* a direct one; its value is the return address */
    BRANCH_RETURN, /* the value of these two is the target */
    BRANCH_INDIRECT,
};
enum run_entry { RUN_START = 1, RUN_VALUE };

/* Set in the address of a fetch, so that no block of code passes for one of data. */
#define CODE_MARK (UINT64_C(1) << 63)

struct entry {
    uint64_t value;
    uint32_t info; /* from the top: the step, 3 bits of kind, and 7 bits of size less 1 */
    uint32_t unused;
};

/* Masks for an access's `info`. The first finds stores and updates, and the second loads too. */
enum { INFO_WRITES = ENTRY_STORE << 7, INFO_USES_DATA = ENTRY_UPDATE << 7 };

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

static inline bool entry_is(uint32_t info, enum entry_kind kind, unsigned size)
{
    return (info & 1023) == (kind << 7 | (size - 1));
}

static inline bool entry_is_access(uint32_t info)
{
    return entry_kind(info) % 2 == 0;
}

enum { MAX_TESTED_BLOCK = 128 };

/*
 * Whether it is an access that lies within one block. In any other entry the kind's lowest bit
 * makes the sum overflow, so one test does for both.
 */
static inline bool entry_is_within_block(struct entry entry, unsigned block_size)
{
    uint8_t last;

    return !__builtin_add_overflow((uint8_t)(entry.value | -block_size), (uint8_t)entry.info,
                                   &last);
}

static inline bool entry_is_direction(uint32_t info)
{
    return entry_is(info & ~1U, ENTRY_BRANCH, BRANCH_NOT_TAKEN);
}

static inline bool direction_is_taken(uint32_t info)
{
    return info & 1;
}

/* For a call, a return or an indirect jump. */
static inline enum branch_entry branch_entry_of(const struct step *step)
{
    enum flow flow = step_type(step)->flow;

    return flow == FLOW_CALL ? BRANCH_CALL : flow == FLOW_RETURN ? BRANCH_RETURN : BRANCH_INDIRECT;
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
