/* The program's system calls. Most go to the kernel as they are; these are the exceptions. */
#pragma once

#include "translator/cache/code_cache.h"

/* Numbers that older headers lack. */
enum {
    CALL_IO_PGETEVENTS = 333,
    CALL_RSEQ = 334,
    CALL_CLONE3 = 435,
    CALL_CLOSE_RANGE = 436,
    CALL_OPENAT2 = 437,
    CALL_EPOLL_PWAIT2 = 441,
    CALL_LANDLOCK_RESTRICT = 446,
    CALL_MAP_SHADOW_STACK = 453,
};

/* `step` is the syscall instruction, which has been counted, and the thread's `pc` follows it. */
void syscalls_emulate(struct thread *thread, const struct step *step);
/* Sets the registers as the syscall instruction leaves them. */
void syscalls_set_result(struct thread *thread, long result);
/* Has the program make the call natively, and go on so. Returns CALL_NOT_MADE. */
long syscalls_refuse(struct thread *thread, enum sim_record_kind why);
