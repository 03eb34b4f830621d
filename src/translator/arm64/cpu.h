/*
 * arm64/ is the engine's back end for arm64, and defines all of arch.h.
 *
 * decode.c looks instructions up in a table of masks (encodings.c). decoded_trace.c chooses a
 * trace's instructions, and translate.c copies them to the cache, with counters (exits.c) and with
 * the log's entries (log_writer.c).
 *
 * Translated code keeps three registers for itself. x18 points to `struct thread`, and x16 and x17
 * are its scratch registers. The program's values of the three stay in `struct cpu`, and are loaded
 * only around an instruction that names them (operands.c). All its other registers are in the real
 * ones. The engine's own code changes no flags, and writes nothing to the program's stack.
 *
 * The code of a step has one instruction that first changes the program's state. A thread that is
 * interrupted up to there goes back to the start of the step. Past it, the rest is interpreted
 * (interrupt.c). gate.S passes between translated code and the engine.
 *
 * This header has the part of a thread's state that only this folder knows.
 */
#pragma once

#include "translator/arm64/decode.h"
#include "translator/arm64/gate.h"
#include "translator/cache/code_cache.h"

#define RESERVED_REGISTERS (1U << X16 | 1U << X17 | 1U << X18)

/* How far past x18 one load or store reaches. */
enum { LOAD_REACH = 1 << 15 };

/* What `struct cpu_state` holds. gate.h gives the first four offsets. */
struct cpu {
    uint64_t regs[NO_REG], flags; /* the program's, while the thread is in the engine */
    uint64_t target;              /* of an indirect branch, as the thread leaves the cache */
    uint64_t call_stack;          /* the engine's stack pointer, during arch_syscall() */
    uint64_t borrowed;   /* a bit for each further register that is in `regs` for the moment */
    uint64_t stack_load; /* what stack_load_of() gave for the last load of the stack pointer */
    /* What the last exclusive load has read, and where. The address is 0 after a store. */
    uint64_t exclusive_address, exclusive_values[2];
    bool has_faulted_in_store;
};

#define CPU_OFFSET(field) (offsetof(struct thread, cpu) + offsetof(struct cpu, field))
#define THREAD_OFFSET(field) offsetof(struct thread, field)

static inline struct cpu *cpu_of(const struct thread *thread)
{
    return (struct cpu *)&thread->cpu;
}

/* A step borrows no one register. This field counts its words before the one that commits it. */
static inline unsigned step_commit_offset(const struct step *step)
{
    return step->offset + step->borrowed * (unsigned)INSTRUCTION_SIZE;
}
