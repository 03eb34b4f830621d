/* The program's system calls. Most go to the kernel as they are; these are the exceptions. */
#pragma once

#include "translator/cache/code_cache.h"

/* `step` is the syscall instruction, which has been counted, and the thread's `pc` follows it. */
void syscalls_emulate(struct thread *thread, const struct step *step);
/* Sets the registers as the syscall instruction leaves them. */
void syscalls_set_result(struct thread *thread, long result);
/* Has the program make the call natively, and go on so. Returns CALL_NOT_MADE. */
long syscalls_refuse(struct thread *thread, enum sim_record_kind why);
