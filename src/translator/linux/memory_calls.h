/* The system calls that change the address space, of which the engine has to know. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

/* mmap, munmap, mprotect, pkey_mprotect, mremap, madvise, shmat, shmdt and brk. */
long memory_call(const struct system_call *call);

/* If the kernel's break could not be moved to `address`, the program's is kept here. */
void memory_start_break(uint64_t address);
/* The lowest address to which the first thread's stack may grow, and its end. */
void memory_set_stack(uint64_t start, uint64_t end, bool is_executable);
