/*
 * For the models and the call graph, translated code appends what it does to a log in each thread.
 * The engine reads that in batches (models.c). This is the code that writes it.
 */
#pragma once

#include "translator/cache/code_cache.h"

enum entry_kind {
    ENTRY_FETCH, /* the first three have an address, and go in the order of their quantities */
    ENTRY_LOAD,
    ENTRY_STORE,
    ENTRY_NOT_TAKEN,
    ENTRY_TAKEN,
    ENTRY_TRANSFER, /* the target of a call, a return or a jump */
    ENTRY_COST,     /* the thread's `cost`, before a transfer that the call graph has to know */
    ENTRY_ARRIVAL,  /* %rsp at the start of a trace, for the call graph */
};

/* Set in the address of a fetch, so that no block of code passes for one of data. */
#define CODE_MARK (UINT64_C(1) << 63)

struct entry {
    uint64_t value;
    uint32_t info; /* from the top: the step, 3 bits of kind, and 7 bits of size less 1 */
    uint32_t unused;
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

static inline bool log_is_on(void)
{
    return wants(SIM_L1_FETCH_MISSES, SIM_MISSED_RETURNS) || settings.options & SIM_CALL_GRAPH;
}

/* Whether a trace that uses these registers, and has logged `*entries`, can take `in` too. */
bool log_has_room(uint16_t registers, unsigned *entries, const struct instruction *in);

/* The state of logging as one trace is emitted. */
struct logger {
    struct code *code;
    const struct trace *trace;
    unsigned count;   /* of entries so far */
    unsigned skipped; /* pushes or pops in a row that were not logged */
    uint64_t fetched; /* the last block of code that was logged, plus 1 */
};

/* Borrows two registers that are not among `registers`, and sets the entry unless code precedes. */
struct logger log_begin(struct code *c, struct trace *trace, uint16_t registers, bool follows_code);
/* Before the instruction: its fetch and its accesses. */
void log_instruction(struct logger *log, const struct instruction *in, const struct step *step);
/* Records one way of a conditional branch. With `again`, in place of the way just recorded. */
void log_direction(struct logger *log, const struct step *step, bool is_taken, bool again);
/* After a branch to `target`, or to the address in %rax if that is 0. */
void log_transfer(struct logger *log, const struct step *step, uint64_t target, bool ends_function);
/* Keeps the first `count` entries, and gives the registers back. */
void log_end(struct code *c, const struct trace *trace, unsigned count);
/* The same, done by the engine for a thread that stopped within the trace. */
void log_end_stopped(struct thread *thread, const struct trace *trace, unsigned count);
