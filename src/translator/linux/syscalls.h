/*
 * linux/ stands between the program and the kernel, so that the program finds all as it would
 * natively: it loads programs, starts threads and processes, delivers signals, and keeps the engine
 * out of the files of /proc.
 *
 * Every system call has a row in syscall_table.c, which names its handler, the buffers that it
 * writes, and whether it may block or reads a clock. Most go to the kernel as they are. A call is
 * made exactly once, with no lock held, and with none of its buffers write-protected by the engine.
 * If a signal comes first it is not made at all, and the program comes back to it after the
 * handler.
 *
 * Where the engine cannot give the program what it asks for, it gives up counting and lets the
 * program go on by itself (native.h). It never goes on with a count that could be wrong.
 */
#pragma once

#include "translator/cache/code_cache.h"

/* `step` is the instruction that asks for the call. It has been counted, and `pc` follows it. */
void syscalls_make(struct thread *thread, const struct step *step);
