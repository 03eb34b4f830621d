/* The assembly that passes between the program and the engine (gate.S), and what it relies on. */
#pragma once

/* Offsets in struct thread, which %gs points to. */
#define THREAD_REGS 4096
#define THREAD_FLAGS (THREAD_REGS + 128)
#define THREAD_PC (THREAD_FLAGS + 8)
#define THREAD_SELF (THREAD_PC + 8)
#define THREAD_STACK (THREAD_SELF + 8)
#define THREAD_RESUME (THREAD_STACK + 8)
#define THREAD_CALL_STACK (THREAD_RESUME + 8)
#define THREAD_EXIT (THREAD_CALL_STACK + 8)
#define THREAD_HAS_SIGNAL (THREAD_EXIT + 4)

#define NO_EXIT 0
#define FLAG_TRAP 0x100
#define FLAG_DIRECTION 0x400
#define FLAG_ALIGNMENT 0x40000

/* The kernel's own codes for a restart, which no system call returns. */
#define CALL_NOT_MADE (-513)
#define CALL_TO_RESTART (-512)

#ifndef __ASSEMBLER__
#include "translator/base/runtime.h"

struct thread;

/* From translated code: saves the registers, calls dispatch(), and goes on to gate_resume. */
void gate_enter(void);
/* The same for a thread whose registers are already saved. It drops the engine's stack. */
_Noreturn void gate_dispatch(void);
/* Loads the registers and jumps to the thread's `resume`. It can be begun again at any point. */
extern const char gate_resume[], gate_resume_end[];
/* Loads the registers, and jumps to the thread's `pc` in the program's own code. */
_Noreturn void gate_run_natively(const struct thread *thread);

/*
 * Makes a system call unless a signal is waiting. A signal that comes before gate_call_made sends
 * it to gate_call_done, with CALL_NOT_MADE or CALL_TO_RESTART.
 */
long gate_call(long number, const uint64_t arguments[6]);
extern const char gate_call_check[], gate_call_made[], gate_call_done[];

/*
 * Makes a clone call whose child calls thread_begin(child, its stack pointer), with `stack` as
 * ours.
 */
long gate_clone(long number, const uint64_t arguments[6], struct thread *child, uint64_t stack);
/* Clears `*is_used`, and ends the thread without touching its stack. */
_Noreturn void gate_exit(long number, long status, bool *is_used);

/* In copy_until_fault(): the instruction that can fault, and where to go on if it does. */
extern const char gate_copy_access[], gate_copy_done[];

/* The handler of every signal, which calls signal_arrived(); and its restorer. */
void gate_signal(void);
void gate_restorer(void);
/* Has the kernel load a whole context: registers, vector state and signal mask. */
_Noreturn void gate_load_context(const void *context);
#endif
