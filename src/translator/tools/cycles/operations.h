/*
 * The operations that the pipeline replays. They are made once, when a trace is translated, from a
 * description of each instruction that names no CPU.
 */
#pragma once

#include "core_table.h"
#include "translator/base/runtime.h"

/*
 * A place holds a value that later instructions can wait for: a register, the flags, or a slot
 * near the top of the stack. A CPU numbers its own from FIRST_CPU_PLACE.
 */
enum {
    NO_PLACE, /* it is always ready */
    PLACE_UNUSED,
    PLACE_LOADED,
    PLACE_COMPUTED,
    PLACE_FLAGS,
    FIRST_UNIT_PLACE,
    FIRST_CPU_PLACE = FIRST_UNIT_PLACE + UNITS,
    PLACES = 256,
};

enum { MAX_PLACES_USED = 8, MAX_BRANCHES = 1 << 18 };

/* Where a memory operand is. Only the address of one that is logged is known. */
enum operand_use { OPERAND_NONE, OPERAND_IN_PLACE, OPERAND_LOGGED };

/* Loads, stores, updates, prefetches and indirect branches each take one value from the log. */
enum operation_kind {
    OPERATION_COMPUTE,
    OPERATION_LOAD,
    OPERATION_STORE,
    OPERATION_UPDATE,     /* a load from an address that the same instruction then stores to */
    OPERATION_STORE_BACK, /* the store that follows an update */
    OPERATION_PREFETCH,
    OPERATION_ISSUE, /* it only carries `issue_ticks` */
    OPERATION_INDIRECT,
    OPERATION_JUMP,      /* also a direct call or a return, which are always predicted */
    OPERATION_NOT_TAKEN, /* a conditional branch, by the way that its trace goes on */
    OPERATION_TAKEN,
};

struct places {
    uint8_t count;
    uint8_t items[MAX_PLACES_USED];
};

struct instruction_summary {
    uint64_t pc;
    enum core_class class;
    struct places sources, results;
    enum operand_use load, store; /* if both are logged, they are of one address */
    uint8_t base, index;          /* the places from which a logged address is computed */
    bool is_prefetch, reads_flags, writes_flags;
    enum operation_kind branch; /* or OPERATION_COMPUTE for none */
};

/* The step of the entry that stands before each trace, and after the last. */
enum { NO_STEP = UINT8_MAX };

/* An instruction has any number of operations. One that others never wait for can have none. */
struct operation {
    uint8_t kind;
    uint8_t step; /* which of the trace's instructions it is a part of */
    uint8_t source, other_source;
    union {
        struct {
            uint8_t result;
            uint8_t half_cycles; /* its latency */
        };
        struct {
            uint32_t issue_ticks : 12; /* of all instructions since the last that had this field */
            uint32_t branch : 20;      /* a number that stands for the instruction */
        };
        uint32_t first_step; /* in the entry that stands before a trace's operations */
    };
};

#define OPERATIONS_SIZE (1024 * MIB)

extern struct operation *operations;

static inline void places_add(struct places *places, unsigned place)
{
    if (place != NO_PLACE && places->count < MAX_PLACES_USED)
        places->items[places->count++] = (uint8_t)place;
}

/* These need engine_lock. The first returns the index of the new trace's first operation. */
uint32_t operations_begin_trace(uint32_t first_step);
void operations_add(const struct instruction_summary *summary, unsigned step);
void operations_end_trace(void);
uint32_t operations_count(void);
/* For when the code cache has been emptied. */
void operations_clear(void);

/* In the log, a run of a trace is this word, and then a word for each value that it takes. */
struct trace_run {
    uint32_t first; /* of the trace's operations */
    uint16_t operation_count;
    uint8_t value_count;
    bool is_turned; /* it left by a side exit, so its last branch went the other way */
};

static inline struct trace_run trace_run_of(uint64_t word)
{
    struct trace_run run;

    __builtin_memcpy(&run, &word, sizeof(run));
    return run;
}

/* The word for a run of the first `steps` steps of the trace that begins at `first`. */
uint64_t operations_run(uint32_t first, unsigned steps, bool is_turned);

/* The index in the code cache of the first step of the trace that begins at `first`. */
static inline uint32_t operations_first_step(uint32_t first)
{
    return operations[first - 1].first_step;
}
