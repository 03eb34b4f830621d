#include "translator/turns/starvation.h"

#include "translator/turns/queue.h"
#include "translator/turns/turns.h"

enum { PATIENCE_IN_TURNS = 3 };

/*
 * The next atomic instruction may instead free the lock, or lie within it. So up to three are
 * passed first, by a sequence that repeats in every run but falls into step with no loop.
 */
static void stop_soon(struct atomic_stops *atomics)
{
    if (atomics->stops_later || atomics->turns < PATIENCE_IN_TURNS)
        return;
    atomics->random = atomics->random * 1664525 + 1013904223;
    atomics->passes = atomics->random >> 30;
    atomics->stops = atomics->stops_later = true;
}

void starvation_at_limit(struct thread *t)
{
    /* Early in the turn, a thread that sleeps between its tries would not be ready again. */
    if (t->turn.used >= settings.turns.length)
        t->turn.atomics.turns++;
    else if (t->turn.used >= settings.turns.length / 4)
        stop_soon(&t->turn.atomics);
}

void starvation_after_wait(struct thread *t)
{
    if (!takes_turns(t))
        return;
    FOR_SLOTS (each) {
        if (each != slot_of(t) && each->state == SLOT_READY && each->is_spinning) {
            t->turn.atomics.turns++;
            stop_soon(&t->turn.atomics);
            return;
        }
    }
}

static bool is_another_ready(const struct thread *t)
{
    queue_update(t);
    FOR_SLOTS (each)
        if (each != slot_of(t) && each->state == SLOT_READY)
            return true;
    return false;
}

void starvation_before_atomic(struct thread *t)
{
    struct atomic_stops *atomics = &t->turn.atomics;

    turns_hold(t);
    atomics->stops = false;
    /* A full log or a signal can bring the thread to the same instruction twice. */
    if (atomics->passed_at == t->turn.total)
        return;
    if (atomics->passes) {
        atomics->passes--;
        atomics->passed_at = t->turn.total;
        return;
    }
    atomics->stops_later = false;
    if (!takes_turns(t) || !is_another_ready(t))
        return;
    atomics->turns = 0;
    turns_yield(t);
}
