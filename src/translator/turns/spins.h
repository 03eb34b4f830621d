/*
 * When a turn ends without a wait: at its limit, or because the thread spins.
 *
 * A thread that spins waits for another, which cannot run until the turn ends. So a pause or a
 * sched_yield ends it. A loop without either is found by looking at the thread a few times in each
 * turn: if it comes back to one place with the same registers and stack, it spins. Being wrong
 * about that only ends a turn early.
 */
#pragma once

#include "translator/thread/thread.h"

/* The thread has done the work that turns_set_limit() allowed. */
void spins_at_limit(struct thread *thread);
/* It has run an instruction that tells the CPU of a spin, or has asked to yield. */
void spins_pause(struct thread *thread);
void spins_yield(struct thread *thread);

/*
 * A thread that polls again without using what it found has left that to another, as Python's pools
 * do. Its poll never waits, so it spins until the other has had a turn.
 */
void spins_before_poll(struct thread *thread);
void spins_after_poll(struct thread *thread, bool has_found);
void spins_use_file(struct thread *thread);
