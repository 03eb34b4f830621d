/* Finds the callers in a copy of a user stack, with the binaries' unwinding tables. */
#pragma once

#include "symbols/address_spaces.h"
#include "symbols/unwind_rules.h"

enum { MAX_FRAMES = 1024 };

/* Why a stack's last frame is its last. */
enum stack_end {
    END_WHOLE,
    END_OF_COPY,       /* The rest lay beyond the bytes that were copied. */
    END_OF_CHAIN,      /* The kernel follows only perf_event_max_stack frame pointers. */
    END_TOO_DEEP,      /* It has more than MAX_FRAMES. */
    END_NO_TABLE,      /* The code has neither an unwinding table nor a frame pointer. */
    END_IN_JIT,        /* The same, in generated code. */
    END_COPY_LOST,     /* The copy of the stack was lost, and frame pointers led no further. */
    END_NO_MEMORY,     /* The callers were dropped to save memory. */
    END_FRAME_POINTER, /* The frame pointers ended, which does not say whether the stack did. */
    STACK_ENDS
};

struct call_stack {
    struct frame frames[MAX_FRAMES]; /* The innermost comes first. */
    size_t depth;
    enum stack_end end;
};

/* A thread's state in user mode. */
struct user_state {
    struct registers registers;
    const char *stack; /* A copy of the bytes from the stack pointer up. */
    size_t stack_size;

    /* What the kernel found by frame pointers: the instruction, and then the return addresses. */
    const uint64_t *chain;
    size_t chain_length;
    bool is_chain_cut;
};

/* Returns the mask of perf's registers that a sample needs, or 0 on a CPU that is not supported. */
uint64_t unwind_sampled_registers(void);
/* Returns the mask for the stack pointer alone. */
uint64_t unwind_sampled_stack_pointer(void);

/* `values` has a word for each bit of unwind_sampled_registers(). */
struct registers unwind_registers_of(const uint64_t *values);

/*
 * Appends the user frames to the stack, and says how it ended. Where the copy runs out, the
 * kernel's chain takes over, for as long as the tables confirm that each function keeps a frame
 * pointer.
 */
void unwind(const struct code_context *context, const struct user_state *state,
            struct call_stack *stack);
