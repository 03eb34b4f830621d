/*
 * mlockall. The kernel would lock the engine's memory too, which is more than the usual limit
 * allows. So the engine locks each of the program's mappings instead.
 */
#pragma once

#include "translator/base/system_call.h"

long memory_mlockall(const struct system_call *call);
long memory_munlockall(const struct system_call *call);

/* Locks a new mapping if the program has asked for that. Returns false if it is past the limit. */
bool memory_lock_new(uint64_t start, uint64_t end);
/* A child of fork inherits no locks. */
void memory_locks_after_fork(void);
