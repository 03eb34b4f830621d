/* What the kernel saves of a thread for a signal handler. */
#pragma once

#include <sys/ucontext.h>

#include "translator/x86/cpu.h"

/* The kernel's ucontext, which is shorter than libc's. */
struct context {
    uint64_t flags, link;
    stack_t stack;
    uint64_t gregs[NGREG];
    uint64_t vector_state;
    uint64_t reserved[8];
    uint64_t mask;
};

enum { MAX_VECTOR_STATE = 1 << 14 };

/* What the `context` of a held signal holds. */
struct held_context {
    uint64_t flags, segments, error_code, trap_number, fault_address;
    uint32_t vector_size;
    uint8_t vector_state[MAX_VECTOR_STATE];
};

static inline struct held_context *held_context(const struct thread *thread)
{
    return (struct held_context *)thread->held.context;
}

/* These copy the general registers, the flags and the program counter. */
void context_save(struct context *context, const struct thread *thread);
void context_load(struct thread *thread, const struct context *context);
