/* Running the program's own code, where the engine cannot translate it. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

/*
 * Runs the one instruction at `pc` where it lies. If it faults, as one that is absent or invalid
 * does, the program gets the kernel's own signal and counting goes on. If not, the thread refuses.
 */
_Noreturn void native_probe(struct thread *thread);

/*
 * Gives up counting, for the thread's `refusal`, and lets the program go on by itself. The other
 * threads of the process follow as they next come to the engine.
 */
_Noreturn void native_continue(struct thread *thread);

/* The handler of ptrace. A program that asks to be traced goes on natively. */
long native_ptrace(const struct system_call *call);

static inline bool native_has_begun(const struct thread *thread)
{
    return thread->process->is_native;
}

/* Writes the bytes at `address` in hexadecimal. `text` has room for 64 characters. */
void native_spell_bytes(char *text, uint64_t address);
