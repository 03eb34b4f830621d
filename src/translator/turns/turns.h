/*
 * turns/ makes a process tree run in an order that repeats. Its threads are real, but only one runs
 * at a time: the holder of the turn.
 *
 * A turn ends when the thread waits, spins (spins.h) or has run a fixed number of instructions. The
 * last is noticed only after a backward or indirect jump or call, so the place does not depend on
 * where traces end. The turn then goes to the thread that has been ready for longest (queue.h).
 *
 * The holder never waits in the kernel for another thread. linux/ tries such a call without
 * blocking, and if it would block, the thread waits here until there is news for it and tries
 * again. While nobody can run, those who may be waiting for the outside try again at intervals, and
 * the clock goes to the first deadline once that has really come (clock.h).
 *
 * No program may hang because of the order, so there are three ways out of it. A thread goes away
 * for a call that cannot be tried, and queues again afterwards. Those who wait watch the holder,
 * and take the turn from one that is dead, stopped or asleep (watch.h). And a process is set free
 * for good if it cannot take turns at all. Each is noted in the journal, as counts may then vary.
 */
#pragma once

#include "translator/turns/table.h"

/* Returns once the thread has the turn, or takes turns no more. Its work so far is on the clock. */
void turns_hold(struct thread *thread);
/* The same for a thread that has not had the turn yet. */
void turns_begin(struct thread *thread);
/* Goes to the end of the queue. */
void turns_yield(struct thread *thread);
/* Has translated code come to the engine once the turn has lasted for so many instructions. */
void turns_set_limit(struct thread *thread, uint64_t instructions);

/*
 * Returns with the turn when the deadline has come, or there is some of the news that it `awaits`,
 * or a signal; or for no reason. The caller calls turns_end_wait() when it has done waiting.
 */
void turns_wait(struct thread *thread, uint64_t deadline, unsigned awaits);
void turns_end_wait(struct thread *thread);

/* When a thread went away, by the clock and in real time. */
struct absence {
    uint64_t time, real;
};
/* Around a call that may wait in the kernel for any time. Others run meanwhile. */
struct absence turns_go_away(struct thread *thread);
void turns_come_back(struct thread *thread, struct absence absence);

/* Frees the thread's slot, and passes the turn on. */
void turns_leave(struct thread *thread);
/* From now on the threads of its process run in parallel, and wait in the kernel. */
void turns_set_free(struct thread *thread);
