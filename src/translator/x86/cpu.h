/*
 * x86/ is the engine's back end for x86-64, and defines all of arch.h.
 *
 * The build asks Zydis about every encoding (make_forms.c, describe.c), so that decoding at run
 * time is a look-up (decode.c). decoded_trace.c chooses a trace's instructions, and translate.c
 * copies them to the cache, with counters (increments.c) and with the log's entries (log_writer.c).
 *
 * Translated code keeps the program's registers in the real ones, and reaches `struct thread`
 * through %gs. It writes nothing below the program's stack pointer. It borrows a register or the
 * flags only where it can give them back, so that a signal handler always sees the program's exact
 * state (interrupt.c, signal_frame.c). gate.S passes between translated code and the engine.
 *
 * This header has the part of a thread's state that only this folder knows.
 */
#pragma once

#include "translator/cache/code_cache.h"
#include "translator/x86/form.h"
#include "translator/x86/gate.h"

/* Where translated code keeps a register that it borrows. */
enum spill {
    SPILL_RAX,
    SPILL_RCX,
    SPILL_SCRATCH,
    SPILL_LOG,
    SPILL_TEMPORARY,
    SPILL_R10, /* what these two held when a thread that logs left the cache; see log_writer.h */
    SPILL_R11,
    SPILLS,
};

/* What `struct cpu_state` holds. gate.h gives the first three offsets. */
struct cpu {
    uint64_t regs[NO_REG], flags; /* the program's, while the thread is in the engine */
    uint64_t call_stack;          /* the engine's %rsp, during arch_syscall() */
    uint64_t spills[SPILLS];
    uint64_t fs_base;
    uint64_t repeats;    /* %rcx before a repeated string instruction */
    uint64_t vector[8];  /* the indices of a gather or a scatter */
    uint32_t stack_load; /* what stack_load_of() gave for the last load of %rsp */
};

enum {
    STEP_BORROWS_PAIR = STEP_FIRST_CPU_FLAG,  /* %rax and %rcx are spilled when it can fault */
    STEP_COMPARES = STEP_FIRST_CPU_FLAG << 1, /* running its copy again only sets the same flags */
    STEP_SHORT_COUNT = STEP_FIRST_CPU_FLAG << 2, /* a repeated instruction that counts in %ecx */
};

#define CPU_OFFSET(field) (offsetof(struct thread, cpu) + offsetof(struct cpu, field))

static inline struct cpu *cpu_of(const struct thread *thread)
{
    return (struct cpu *)&thread->cpu;
}

/* Gives back %rax and %rcx, which translated code borrows together. */
static inline void cpu_return_pair(struct cpu *cpu)
{
    cpu->regs[RAX] = cpu->spills[SPILL_RAX];
    cpu->regs[RCX] = cpu->spills[SPILL_RCX];
}
