/* What the kernel saves of a thread for a signal handler. */
#pragma once

#include "translator/arm64/cpu.h"

enum { RECORDS_SIZE = 4096 };

#define ARITHMETIC_FLAGS UINT64_C(0xf0000000)

/* The kernel's ucontext. */
struct context {
    uint64_t flags, link;
    stack_t stack;
    uint64_t mask, unused[16];
    uint64_t fault_address, regs[NO_REG], pc, state;
    /* Each starts with a number for its kind, and its size. One is a struct vector_state. */
    _Alignas(16) uint8_t records[RECORDS_SIZE];
};

/* Takes the general registers and the flags, but for the registers in `kept`. */
static inline void context_load(struct thread *thread, const struct context *context, uint64_t kept)
{
    for (enum reg reg = X0; reg < NO_REG; reg++)
        if (!(kept >> reg & 1))
            cpu_of(thread)->regs[reg] = context->regs[reg];
    cpu_of(thread)->flags = context->state & ARITHMETIC_FLAGS;
}
