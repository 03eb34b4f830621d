/* What the calls that wait have in common while threads take turns. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/turns/turns.h"

/* Results that no system call has. */
enum { NOT_YET = -600, TIME_IS_UP = -601 };

struct ordered_wait {
    /* Tries the call without blocking. Returns its result, or NOT_YET. It may be NULL. */
    long (*attempt)(const struct system_call *call, void *state);
    void *state;
    uint64_t deadline;
    unsigned awaits;      /* enum news */
    bool can_restart;     /* under SA_RESTART */
    bool holds_file;      /* of its first argument, which stays open even if that is closed */
    const uint64_t *mask; /* the signal mask during the wait, or NULL */
};

/*
 * Returns what `attempt` gave, TIME_IS_UP, or what the kernel would for a signal. If the process is
 * set free meanwhile, it returns CALL_NOT_MADE.
 */
long ordered_wait(const struct system_call *call, const struct ordered_wait *wait);
/* Gives a copy to each thread that waits on one of these descriptors, which are to be closed. */
void ordered_keep_files(const struct thread *closer, uint32_t first, uint32_t last);
/* Makes the call in the kernel, while other threads have the turn. */
long ordered_call_away(const struct system_call *call);
/* Whether no other thread and no timer could end a wait. */
bool ordered_is_alone(const struct thread *thread);

static inline long call_as_it_is(const struct system_call *call)
{
    return call->type->handler(call);
}

/* Makes a call that cannot block, even if a signal is held. */
static inline long call_at_once(long number, const uint64_t *a)
{
    return system_call(number, (long)a[0], (long)a[1], (long)a[2], (long)a[3], (long)a[4],
                       (long)a[5]);
}
