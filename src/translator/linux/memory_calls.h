/*
 * The system calls that change the address space, of which the engine has to know.
 *
 * Any of them can wait for another thread of the program, as under userfaultfd. So each is made
 * without engine_lock, and the list of mappings is brought up to date afterwards.
 */
#pragma once

#include "translator/base/system_call.h"
#include "translator/thread/thread.h"

long memory_mmap(const struct system_call *call);
long memory_munmap(const struct system_call *call);
long memory_mprotect(const struct system_call *call);
long memory_mremap(const struct system_call *call);
long memory_madvise(const struct system_call *call);
long memory_process_madvise(const struct system_call *call);
long memory_shmat(const struct system_call *call);
long memory_shmdt(const struct system_call *call);
long memory_brk(const struct system_call *call);
/* For setrlimit and prlimit64. */
long memory_set_limit(const struct system_call *call);

/* In the child, with engine_lock: drops the traces of code that it may not have inherited. */
void memory_after_fork(void);

/* If the kernel's break could not be moved to `address`, the program's is kept here. */
void memory_start_break(uint64_t address);
/* The lowest address to which the first thread's stack may grow, and its end. */
void memory_set_stack(uint64_t start, uint64_t end, bool is_executable);
