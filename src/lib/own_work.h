/*
 * Leaves the library's own work out of simulated counts. Each call that can fall inside an interval
 * goes through own_work_run(), which reads the simulator's counts on the way in and on the way out.
 * Only what happens between two such calls is the program's.
 */
#pragma once

#include <stddef.h>

#include "lib/owner.h"

/* The calling thread's counts. It is NULL outside the simulator, and inside own_work_run(). */
extern THREAD_LOCAL struct own_work *own_work;

/*
 * Begins to keep this thread's counts apart, or adapts them after the simulator was asked for more
 * quantities. Returns the program's count of each quantity as of the latest own_work_run(), or NULL
 * without memory. The array lasts as long as the thread.
 */
const uint64_t *own_work_track(void);

typedef int own_work_fn(void *object, void *values, size_t number);

/* Calls `fn` with the other arguments. `own_work` must not be NULL. */
int own_work_run(void *object, void *values, size_t number, own_work_fn *fn);

/* Calls `fn`, which is left out of the counts if they are simulated. */
static inline __attribute__((always_inline)) int uncounted(own_work_fn *fn, void *object,
                                                           void *values, size_t number)
{
    if (own_work)
        return own_work_run(object, values, number, fn);
    return fn(object, values, number);
}
