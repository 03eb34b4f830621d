/* What a thread keeps for the tools. Translated code writes some of it, at their request. */
#pragma once

#include "sys/sim_protocol.h"

/* Where a thread is in the call graph. */
struct call_stack {
    struct call *top;
    uint64_t cost;           /* the thread's, as far as it has been given to paths */
    uint64_t return_address; /* of the branch that has yet to arrive */
    uint64_t
        resumed_stack; /* the stack pointer where a signal came, once its handler has returned */
    uint16_t released; /* the most that the branch pops besides, if it is a return */
    uint8_t branch;    /* its enum flow, or 0 if there is none */

    /* The goroutine whose calls take over when `last_before_goroutine` makes its last jump. */
    struct goroutine *next_goroutine;
    const struct call *last_before_goroutine;
};

/* What follows the program's stacks, for the call graph and for --inside. */
struct stack_state {
    /* Translated code stores the stack pointer here before an instruction that loads it. */
    uint64_t left_stack;

    struct goroutine *goroutine; /* that the thread runs, or NULL */

    /*
     * The last two hold for the call of a function to count inside whose frame is `inside_frame`.
     */
    uint64_t inside_frame;
    uint64_t deepest;     /* the lowest address from which it has gone back up its own stack */
    uint64_t other_stack; /* where it has called a function on another stack, or 0 */
};

/* Go's runtime moves a goroutine's stack when that grows or shrinks. */
struct goroutine {
    uint64_t low, high; /* of its stack, when it last ran */

    /* While it does not run. */
    struct call *calls;
    uint64_t inside_frame; /* or 0 if it is outside the functions to count inside */
};

struct tool_state {
    int64_t log_offset;        /* of the next entry, from struct thread; the log is full at 0 */
    uint64_t not_inside_stack; /* the stack pointer, inverted, on entering a function of --inside */
    uint64_t cost;             /* of all exact quantities so far, for the call graph */
    uint64_t counts[SIM_QUANTITIES];
    uint64_t written[SIM_QUANTITIES]; /* the part of the counts that the journal has */
    struct lineage *lineage;
    struct call_stack calls;
    struct stack_state stacks;
};
