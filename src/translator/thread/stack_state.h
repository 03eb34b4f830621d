/* What each thread keeps to follow the program's stacks, for the call graph and for --inside. */
#pragma once

#include <stdint.h>

/* Where a thread is in the call graph. */
struct call_stack {
    struct call *top;
    uint64_t cost;           /* the thread's, as far as it has been given to paths */
    uint64_t return_address; /* of the branch that has yet to arrive */
    uint64_t resumed_stack;  /* %rsp where a signal came, once its handler has returned */
    uint16_t released;       /* the most that the branch pops besides, if it is a return */
    uint8_t branch;          /* its kind, or KIND_UNKNOWN if there is none */

    /* The goroutine whose calls take over when `last_before_goroutine` makes its last jump. */
    struct goroutine *next_goroutine;
    const struct call *last_before_goroutine;
};

struct stack_state {
    /* Translated code stores these before an instruction that loads %rsp. */
    uint64_t left_stack;
    uint32_t how; /* what stack_switch_of() gave */

    struct goroutine *goroutine; /* that the thread runs, or NULL */

    /*
     * The last two hold for the call of a function to count inside whose frame is `inside_frame`.
     */
    uint64_t inside_frame;
    uint64_t deepest;     /* the lowest %rsp from which it has gone back up its own stack */
    uint64_t other_stack; /* where it has called a function on another stack, or 0 */
};

/* Go's runtime moves a goroutine's stack when that grows or shrinks. */
struct goroutine {
    uint64_t low, high; /* of its stack, when it last ran */

    /* While it does not run. */
    struct call *calls;
    uint64_t inside_frame; /* or 0 if it is outside the functions to count inside */
};
