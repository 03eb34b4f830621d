/*
 * Follows each thread off its CPU and back, and divides that time into blocking and waiting for a
 * CPU.
 *
 * The kernel's records of context switches say whether a thread blocked or was preempted, and when
 * it ran again. They do not say when a blocked thread was woken. The tracepoint sched_wakeup does,
 * but needs privilege. Any user can read /proc/TID/schedstat, which has the thread's whole time on
 * run queues. What that has gained since the last reading, less the time after preemptions, belongs
 * to the wake-ups in between.
 */
#pragma once

#include "profile/records.h"
#include "profile/threads.h"

/* The positions of the profile's events. */
enum wait_event { WAIT_BLOCKED, WAIT_PREEMPTED, WAIT_WOKEN, WAIT_EVENTS };

struct waits {
    struct threads *threads;
    enum { WAKEUPS_UNSEEN, WAKEUPS_TRACED, WAKEUPS_FROM_SCHEDSTAT } wakeups;
    uint64_t follows_births_from; /* A thread born after this time has its switches recorded. */

    /* Gets each finished part. */
    void (*add)(void *context, enum wait_event event, const struct wait *part);
    void *context;

    bool wants_peek;    /* A thread has blocked whose stack is not known. */
    bool wants_reading; /* There is work for waits_read_schedstat(). */
};

/* The thread's held sample gives the stack. `waits_begin` takes RECORD_FORK for a new thread. */
void waits_begin(struct waits *waits, struct thread *thread, enum record_kind kind, uint64_t time);
void waits_wake(struct thread *thread, uint64_t time);
void waits_resume(struct waits *waits, struct thread *thread, uint64_t time);

/* Adds all that the thread still holds. A wait that is going on ends at `time`, unless it is 0. */
void waits_finish(struct waits *waits, struct thread *thread, uint64_t time);

/* Call it after reading all the records. */
void waits_read_schedstat(struct waits *waits);
