/*
 * A thread that retakes a lock at once nearly always holds it when its turn ends, so another that
 * wants the lock might never get it. A lock is free just before the atomic instruction or the
 * system call that takes it. So a thread that has kept others waiting for a few turns ends one
 * there.
 */
#pragma once

#include "translator/thread/thread.h"

/* The thread is at one of the limits within its turn, or at the last. */
void starvation_at_limit(struct thread *thread);
/* It has made a call that can wait, during which it may have held a lock. */
void starvation_after_wait(struct thread *thread);
/* Translated code has stopped before an atomic instruction, since `turn.atomics.stops` was set. */
void starvation_before_atomic(struct thread *thread);
/* It is about to make a system call. */
void starvation_before_call(struct thread *thread);
