/*
 * All that the rest of the engine asks of a CPU, and what a CPU calls back. One folder defines
 * these functions, and the build links it in: x86/ is the only one so far. No other folder includes
 * its headers.
 *
 * The seam is at whole traces. The CPU's folder decodes a trace, and emits it with the probes that
 * the tools have asked for (tools/probes.h). It fills in a `struct step` for each instruction, from
 * which the tools work out every count. When a thread leaves translated code, or is interrupted in
 * it, the CPU's folder recovers the program's exact registers. Only it knows their names.
 */
#pragma once

#include <signal.h>

#include "sys/sim_protocol.h"
#include "translator/base/instruction_type.h"
#include "translator/base/runtime.h"

struct action;
struct exit;
struct guide;
struct step;
struct thread;
struct trace;

extern const struct arch {
    const char *platform;        /* for AT_PLATFORM */
    uint32_t audit_arch;         /* for seccomp filters */
    uint16_t elf_machine;        /* of the programs that the engine can run */
    uint8_t clone_tls_argument;  /* which argument of clone is the thread pointer */
    uint8_t exit_stub_size;      /* of the code that arch_emit_exit_stub() writes */
    uint8_t return_address_size; /* that a call pushes: 0 if it leaves that in a register */
    uint16_t near_counters;      /* so many of the first are cheaper, and kept for hot traces */
    uint16_t least_signal_stack; /* that sigaltstack accepts */
    bool tells_restarts;         /* otherwise CALL_TO_RESTART can also stand for CALL_NOT_MADE */
    uint8_t dwarf_stack_pointer, dwarf_frame_pointer; /* their numbers in unwinding tables */
} arch;

/*
 * The call graph knows a call by where its return address lies. Where a call pushes none, that is
 * taken to be the word below the stack pointer. This is how far below that pointer it lies.
 */
static inline uint64_t arch_return_address_depth(void)
{
    return sizeof(uint64_t) - arch.return_address_size;
}

/* Returns what the program is shown of an entry in the auxiliary vector, such as AT_HWCAP. */
uint64_t arch_auxiliary_value(uint64_t type, uint64_t value);

/* Translating. All of this needs engine_lock, and room in the cache. */

/*
 * Returns NULL if the instruction at `pc` cannot be translated, and sets `*refusal` to the reason.
 * That is 0 if it is unknown or cannot be fetched, when only running it tells more. With a `guide`
 * it makes a hot trace, whose origin is the guide's trace.
 */
struct trace *arch_translate(uint64_t pc, bool is_inside, struct guide *guide,
                             enum sim_record_kind *refusal);
/* Emits the code that counts a side exit. Returns the new exit by which that code goes on. */
uint32_t arch_emit_side_stub(uint32_t exit);
/* Emits the code at which indirect branches to `pc` arrive, and returns its exit likewise. */
uint32_t arch_emit_landing(uint64_t pc, bool is_inside, bool is_hot);
/* Emits the way from the cache into the engine, which all exits share. */
void arch_emit_way_out(void);
/* Writes code at `at` that sets the thread's `exit`, and jumps to `way_out`. */
void arch_emit_exit_stub(uint8_t *at, uint32_t exit, const uint8_t *way_out);
/* Redirects the jump that ends at `end`, even while other threads run it. */
void arch_patch_jump(uint8_t *end, bool is_conditional, const uint8_t *target);

/* Running */

/* Gives a program's first thread the registers with which the kernel starts one. */
void arch_reset_registers(struct thread *thread);
/* Makes `thread` the one that translated code on the calling thread works with, or none if NULL. */
void arch_set_current_thread(struct thread *thread);
struct thread *arch_current_thread(void);
uint64_t arch_stack_pointer(const struct thread *thread);
void arch_set_stack_pointer(struct thread *thread, uint64_t address);
/* At a function's first instruction: the address to which it will return, or 0. */
uint64_t arch_return_address(const struct thread *thread);
/* Likewise: whether an earlier call, which began with this stack pointer, may still be running. */
bool arch_is_in_call(const struct thread *thread, uint64_t stack, uint64_t return_address);
/* Whether a call whose return address lies at `place` has left that in the stack above `lowest`. */
bool arch_stack_holds_call(uint64_t lowest, uint64_t place, uint64_t return_address);
/* Whether the code at `pc` does nothing but return, as where a C library resumes a context. */
bool arch_only_returns(uint64_t pc);
/* The kernel has given the thread this pointer to its thread-local storage. */
void arch_note_thread_pointer(struct thread *thread, uint64_t address);

/* Completes the program's state, and the log, of a thread that has left the cache by `exit`. */
void arch_finish_exit(struct thread *thread, const struct exit *exit);
/* Drops the engine's stack, and calls dispatch() for the current thread. */
_Noreturn void arch_dispatch(void);
/* Jumps to the thread's `pc` in the program's own code, for good or for one instruction. */
_Noreturn void arch_run_natively(const struct thread *thread);
_Noreturn void arch_step_natively(struct thread *thread);
/* Raises a real SIGSEGV. */
_Noreturn void arch_crash(void);

/* At a function's first instruction, one of its first three arguments; and after its return. */
uint64_t arch_function_argument(const struct thread *thread, unsigned index);
uint64_t arch_function_result(const struct thread *thread);
void arch_set_first_argument(struct thread *thread, uint64_t value);

/* What unwinding needs of a frame. */
struct frame_registers {
    uint64_t pc, stack, frame_pointer;
};
uint64_t arch_frame_pointer(const struct thread *thread);
/* From the frame to which a signal's handler returns, to the one that the signal interrupted. */
bool arch_read_signal_frame(struct frame_registers *registers);

/* After EXIT_REQUEST: the address of the request's words, and the way to answer it. */
uint64_t arch_request_address(const struct thread *thread);
void arch_answer_request(struct thread *thread, uint64_t answer);

/* After EXIT_TIME_STAMP: gives `step` the time by the engine's clock. */
void arch_set_time_stamp(struct thread *thread, const struct step *step, uint64_t nanoseconds);
/* A hash of the program's registers, and of the top of its stack. */
uint64_t arch_hash_state(const struct thread *thread);

/* What an instruction that loaded the stack pointer was for. */
struct stack_load {
    bool is_for_call;         /* the code calls a function there, and does not return or jump */
    bool may_enter_scheduler; /* it looks like Go's mcall or morestack */
    uint64_t goroutine;       /* the address of Go's `g`, if it looks like a switch to one */
    uint64_t end_of_copy; /* or 0: up to that address it fills the stack anew, and then returns */
};
/* After EXIT_STACK_SWITCH. */
struct stack_load arch_stack_load(const struct thread *thread);

/* System calls */

/* The kernel's own codes for a restart, which no system call returns. */
#define CALL_NOT_MADE (-513)
#define CALL_TO_RESTART (-512)

/* After EXIT_SYSCALL: returns the call's number. */
long arch_read_call(const struct thread *thread, uint64_t arguments[6]);
/* Leaves the registers as the kernel would, after a call or in order to make it again. */
void arch_set_call_result(struct thread *thread, long result);
void arch_restart_call(struct thread *thread);

/*
 * Makes a call for the program. It returns CALL_NOT_MADE if a signal came first, and
 * CALL_TO_RESTART if the kernel wants it made again after a signal's handler.
 */
long arch_syscall(long number, const uint64_t arguments[6]);
/* The handler of the calls that only this CPU has, and that the engine has to know of. */
long arch_own_syscall(struct thread *thread, long number, const uint64_t *arguments);
/* Makes a clone call whose child calls thread_begin(), on the engine's stack `stack`. */
long arch_clone(long number, const uint64_t arguments[6], struct thread *child, uint64_t stack);
/* Clears `*is_used`, and ends the thread without touching its stack. */
_Noreturn void arch_exit(long number, long status, bool *is_used);

/* Signals. A context is what the kernel gives a handler: the state of the interrupted code. */

struct context;

/* The handler of every signal, which calls signal_arrived(), and its restorer. */
void arch_signal_entry(void);
void arch_signal_return(void);

uint64_t arch_context_pc(const struct context *context);
uint64_t *arch_context_mask(struct context *context);
/* Whether a signal that an instruction raised came after that instruction had run. */
bool arch_is_trap(int signal, const struct context *context);
/* Keeps what the program's frame needs of the context, or only its vector registers anew. */
void arch_hold_context(struct thread *thread, const struct context *context);
void arch_hold_vector_state(struct thread *thread, const struct context *context);
/* Whether the fault that the thread holds came from a write. */
bool arch_held_fault_is_write(const struct thread *thread);

/* Each of these five changes where the thread goes on when the engine's handler returns. */

/* If the fault is in copy_until_fault() or a trace's check: makes that fail, and returns true. */
bool arch_abandon_read(struct context *context);
/* After a fault in a trace: counts the part that ran, and goes to the engine. False if elsewhere.
 */
bool arch_recover_from_fault(struct thread *thread, struct context *context);
/* Brings the thread to the engine as soon as the program's state is exact. */
void arch_stop_soon(struct thread *thread, struct context *context);
/* The same only if the state is exact already, as it is where the thread waits for a page. */
void arch_stop_if_exact(struct thread *thread, struct context *context);
/* Takes the program's state after arch_step_natively(), and goes to the engine. */
void arch_end_native_step(struct thread *thread, struct context *context);

/*
 * Writes the frame for the held signal below `top`, and sets the registers to enter the handler.
 * It fails, and changes no register, if the frame cannot be written or would start below `limit`.
 */
bool arch_push_signal_frame(struct thread *thread, const struct action *action, uint64_t top,
                            uint64_t limit);
/* The highest address that a frame on the thread's present stack may take. */
uint64_t arch_signal_frame_top(const struct thread *thread);

/* What rt_sigreturn takes from a frame besides the registers. */
struct frame_rest {
    stack_t stack;
    uint64_t mask, vector_state;
};
/* Loads the registers from the frame at the stack pointer. False if that is out of reach. */
bool arch_pop_signal_frame(struct thread *thread, struct frame_rest *rest);
/* Sets the mask and the vector registers at once, and dispatches. A state of 0 resets them. */
_Noreturn void arch_resume(struct thread *thread, uint64_t mask, uint64_t vector_state);

/* What a CPU calls back */

/* The entry point, with the stack that the kernel made. It runs on a stack of the engine's own. */
_Noreturn void engine_main(uint64_t *stack);
/* With the program's state in `thread`: sets `resume` to the translated code that comes next. */
void dispatch(struct thread *thread);
/* In the child of arch_clone(), with the stack pointer that the kernel gave it. */
_Noreturn void thread_begin(struct thread *thread, uint64_t stack);
void signal_arrived(int signal, siginfo_t *info, struct context *context);
