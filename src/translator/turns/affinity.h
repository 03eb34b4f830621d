/*
 * Keeps the threads that take turns on one of the machine's CPUs. The kernel would wake each on an
 * idle one, which is slow in a virtual machine, and finds the caches cold.
 *
 * A thread is pinned only while it waits for the turn. So the program's children inherit nothing,
 * and the kernel can still move the holder off a busy CPU, after which the others follow it.
 */
#pragma once

#include "translator/turns/table.h"

/* Each does nothing if the thread is in that state already. */
void affinity_pin(struct thread *thread);
void affinity_restore(struct thread *thread);
