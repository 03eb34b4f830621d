/* The assembly that passes between the program and the engine (gate.S), and what it relies on. */
#pragma once

/* Offsets in struct thread, which x18 points to. registers.c checks them. */
#define THREAD_SELF 4096
#define THREAD_STACK (THREAD_SELF + 16)
#define THREAD_RESUME (THREAD_STACK + 8)
#define THREAD_HAS_SIGNAL (THREAD_RESUME + 12)
#define THREAD_REGS (THREAD_RESUME + 24)
#define THREAD_FLAGS (THREAD_REGS + 256)
#define THREAD_TARGET (THREAD_FLAGS + 8)
#define THREAD_CALL_STACK (THREAD_TARGET + 8)

/* Where a signal's context has the handler's stack, and how far the thread lies past its end. */
#define CONTEXT_STACK 16
#define STACK_TO_THREAD 131072

#define GATE_CALL_NOT_MADE (-513)

#ifndef __ASSEMBLER__
#include <stdint.h>

/* From translated code: saves the registers, calls dispatch(), and goes on to gate_resume. */
void gate_enter(void);
/* Loads the registers and jumps to the thread's `resume`. It can be begun again at any point. */
extern const char gate_resume[], gate_resume_end[];

/*
 * Places in arch_syscall(). A signal that comes from gate_call_check up to gate_call sends it to
 * gate_call_done, with CALL_NOT_MADE or CALL_TO_RESTART.
 */
extern const char gate_call_check[], gate_call[], gate_call_done[];
/* In copy_until_fault(): the instructions that can fault, and where to go on if one does. */
extern const char gate_copy_words[], gate_copy_bytes[], gate_copy_done[];

/* The floating-point and vector registers, as the kernel's record in a signal's frame has them. */
struct vector_state {
    uint32_t magic, size;
    uint32_t status, control;
    _Alignas(16) uint64_t words[64];
};

void gate_save_vectors(struct vector_state *state);
void gate_load_vectors(const struct vector_state *state);
/* Has the kernel load a whole signal frame: registers, vector state and signal mask. */
_Noreturn void gate_load_frame(const void *frame);
/* The entry point calls this, and then engine_main(). */
void gate_learn_address_space(const uint64_t *stack);
#endif
