/* What a thread keeps for the tools. Translated code writes some of it, at their request. */
#pragma once

#include "sys/sim_protocol.h"

/* What follows the program's stacks, for the call graph and for --inside. */
struct stack_state {
    /* Translated code stores the stack pointer here before an instruction that loads it. */
    uint64_t left_stack;

    struct goroutine *goroutine; /* that the thread runs, or NULL */

    /* A switch that has yet to copy the next stack in; see stack_switch.h. */
    struct {
        uint64_t from, to;
        uint64_t end; /* the address at which it has, or 0 if there is no such switch */
    } copy;
    struct pause_kind *copied_call; /* of --inside, that such a switch has last left */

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
    struct saved_call *calls;
    uint64_t inside_frame; /* or 0 if it is outside the functions to count inside */
    bool waits_inside;     /* other_threads.c has taken note of that */
};

/* For inside_rows.c. */
struct row_state {
    uint64_t running;               /* the functions that the thread is in */
    uint64_t given[SIM_QUANTITIES]; /* the part of its counts that the rows have */
};

/* For other_threads.c. */
struct other_thread_state {
    bool is_caller; /* it was inside when it last came to the engine */
    /* When it last left the engine: whether another was inside, and how often any had entered. */
    bool has_seen_caller;
    unsigned seen_entries;
    uint64_t counts[SIM_QUANTITIES];
};

/* Where a call's return address lies, and what that is. */
struct frame_mark {
    uint64_t stack, return_address;
};

/* A call of malloc or its kin that has not returned. */
struct allocator_call {
    struct frame_mark frame;
    uint64_t caller; /* an address in the instruction to blame */
    uint64_t size;
    uint64_t pointer; /* realloc's old block, or where posix_memalign puts its result */
    uint64_t old_size;
    uint32_t old_origin, path;
    uint16_t module; /* the caller's */
    uint8_t kind;    /* its enum sim_allocator, or 0 if there is none */
    bool is_counted;
};

struct heap_state {
    struct allocator_call call;
    struct frame_mark wrapper;         /* the outermost `operator new` that has yet to allocate */
    struct allocator_call interrupted; /* by a signal, which came at `interrupted_stack` */
    uint64_t interrupted_stack;
    uint64_t instructions; /* the thread's, as far as the heap's history has them */
};

struct tool_state {
    int64_t log_offset;        /* of the next entry, from struct thread; the log is full at 0 */
    int64_t log_start;         /* the same of the first */
    uint64_t not_inside_stack; /* the stack pointer, inverted, on entering a function of --inside */
    uint64_t cost;             /* that the call graph has yet to give to a path */
    uint64_t counts[SIM_QUANTITIES];
    uint64_t written[SIM_QUANTITIES]; /* the part of the counts that the journal has */
    int64_t counted_work;             /* the value of `turn.work` as far as `counts` has it */
    int64_t exits_left;               /* side exits to take before it looks for hot traces */
    unsigned looks;                   /* how often it has */
    struct lineage *lineage;
    unsigned sharer;            /* which bit stands for it in tools/sharing.h */
    bool has_no_frame;          /* whether it is inside does not depend on its stack */
    bool is_member, has_left;   /* of a section; see enum sim_change */
    struct thread_calls *calls; /* tools/thread_calls.h */
    struct stack_state stacks;
    uint64_t served_hook; /* the address of a hook that the engine has just dealt with, or 0 */
    uint64_t outside[SIM_QUANTITIES]; /* see count_outside_too() */
    struct row_state rows;
    struct other_thread_state other;
    struct heap_state heap;
};
