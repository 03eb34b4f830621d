/* The assembly that passes between the program and the engine (gate.S), and what it relies on. */
#pragma once

/* Offsets in struct thread, which %gs points to. registers.c checks them. */
#define THREAD_SELF 4096
#define THREAD_PC (THREAD_SELF + 8)
#define THREAD_STACK (THREAD_PC + 8)
#define THREAD_RESUME (THREAD_STACK + 8)
#define THREAD_HAS_SIGNAL (THREAD_RESUME + 12)
#define THREAD_REGS (THREAD_RESUME + 24)
#define THREAD_FLAGS (THREAD_REGS + 128)
#define THREAD_CALL_STACK (THREAD_FLAGS + 8)

#define GATE_CALL_NOT_MADE (-513)

#define FLAG_TRAP 0x100
#define FLAG_DIRECTION 0x400
#define FLAG_ALIGNMENT 0x40000

#ifndef __ASSEMBLER__
/* From translated code: saves the registers, calls dispatch(), and goes on to gate_resume. */
void gate_enter(void);
/* Loads the registers and jumps to the thread's `resume`. It can be begun again at any point. */
extern const char gate_resume[], gate_resume_end[];
/* Where in struct thread it finds the value for %r11. */
extern unsigned long gate_r11_offset;

/*
 * Places in arch_syscall(). A signal that comes from gate_call_check up to gate_call_made sends it
 * to gate_call_done, with CALL_NOT_MADE or CALL_TO_RESTART.
 */
extern const char gate_call_check[], gate_call_made[], gate_call_done[];
/* In copy_until_fault(): the instruction that can fault, and where to go on if it does. */
extern const char gate_copy_access[], gate_copy_done[];

/* Has the kernel load a whole context: registers, vector state and signal mask. */
_Noreturn void gate_load_context(const void *context);
#endif
