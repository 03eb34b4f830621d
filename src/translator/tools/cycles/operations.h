/*
 * What a trace's instructions come down to: the time that each takes to issue, the addresses that
 * have to be logged, and operations that say which results wait for which. All of it is worked out
 * when the trace is translated, from a description of each instruction that names no CPU.
 */
#pragma once

#include "core_table.h"
#include "translator/tools/cycles/runs.h"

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
    /* Registers that are named from the top of a stack, as the x87's are. */
    FIRST_STACKED_PLACE,
    STACKED_PLACES = 8,
    /* An operation with one of these as its result turns that stack by one place. */
    PLACE_PUSHED = FIRST_STACKED_PLACE + STACKED_PLACES,
    PLACE_POPPED,
    FIRST_UNIT_PLACE,
    FIRST_CPU_PLACE = FIRST_UNIT_PLACE + UNITS,
    PLACES = 256,
};

enum { MAX_PLACES_USED = 8 };

/* Where a memory operand is. Only the address of one that is logged is known. */
enum operand_use { OPERAND_NONE, OPERAND_IN_PLACE, OPERAND_LOGGED };

struct places {
    uint8_t count;
    uint8_t items[MAX_PLACES_USED];
};

struct address_summary {
    uint8_t base, index; /* the places from which it is computed */
    /*
     * Two addresses with the same places and the same form differ only by their displacements. How
     * the CPU numbers its forms is its own affair, but one of form 0 is like no other.
     */
    uint8_t form;
    int64_t displacement;
};

/* Just which bytes an instruction uses, for forwarding.h. A CPU may leave it all zeros. */
struct step_access {
    int16_t stack_offset; /* of an operand that is not logged, from the stack pointer before it */
    int16_t stack_change;
    uint8_t size; /* or 0 for no operand */
    bool loads : 1, stores : 1;
    bool is_call : 1;
    bool loses_stack : 1; /* it changes the stack pointer by an amount that is not known */
};

struct instruction_summary {
    enum core_class class;
    struct places sources, results;
    enum operand_use load, store; /* if both are logged, they are of one address */
    struct address_summary address;
    struct step_access access;
    bool is_prefetch, reads_flags, writes_flags;
    bool uses_vectors;    /* or the x87 */
    uint8_t pushes, pops; /* of the stacked places, after all else */
    bool exchanges;       /* it only swaps its two results */
    bool moves_base;      /* it then adds to its address's base, without waiting for the memory */
    bool restores;        /* it changes a register that is not among its results, as a pop does */
    bool is_branch; /* its store is that of the return address, which is always logged, and last */
    bool goes_back; /* it is a direct jump, which may be conditional, to itself or further back */
};

enum operation_kind { OPERATION_COMPUTE, OPERATION_LOAD, OPERATION_STORE };

/* The step of the entry that stands between the operations of two traces. */
enum { NO_STEP = UINT8_MAX };

/* An instruction has any number of operations. One that others never wait for has none. */
struct operation {
    uint8_t kind;
    uint8_t step;                 /* which of the trace's instructions it is a part of */
    uint8_t source, other_source; /* of a load's address, or of the value that a store writes */
    uint8_t result;
    uint8_t half_cycles; /* its latency */
    /* A load or a store is `offset` bytes from the run's address that has this number. */
    uint8_t address;
    int8_t offset;
};

static inline void places_add(struct places *places, unsigned place)
{
    if (place != NO_PLACE && places->count < MAX_PLACES_USED)
        places->items[places->count++] = (uint8_t)place;
}

/* These need engine_lock. A trace must have at most MAX_RUN_ADDRESSES that could be logged. */
void operations_begin_trace(struct trace *trace);
/*
 * Returns whether the address of the operand must be logged. One that lies close to an earlier one
 * of the trace is taken to be in the same line, and need not be, unless it is the first write
 * there. It may also round the summary's displacement, and the address is then to be logged with
 * that.
 */
bool operations_add(struct instruction_summary *summary, unsigned step);
/* Whether the operand is written, so that its address is to be logged inverted. */
static inline bool operations_write_operand(const struct instruction_summary *s)
{
    return s->store == OPERAND_LOGGED && !s->is_branch;
}
void operations_end_trace(void);
/* For when the code cache has been emptied. */
void operations_clear(void);

/* The log's word for a run of the trace's first `steps` steps. */
uint64_t operations_run(const struct trace *trace, unsigned steps, bool is_side_exit);

/* The run's operations go on for as long as their steps are less than its count of steps. */
const struct operation *operations_of(struct trace_run run);
/* The first operation that uses the run's address number `index`. */
const struct operation *operation_at_address(struct trace_run run, unsigned index);
unsigned operations_issue_ticks(const struct step *step);
const struct step_access *operations_access(const struct step *step);
