#include "translator/turns/starvation.h"

#include "translator/turns/queue.h"
#include "translator/turns/turns.h"

enum { PATIENCE_IN_TURNS = 3 };

/*
 * The next atomic instruction or call may instead free the lock, or lie within it. So up to 15 are
 * passed first, by a sequence that repeats in every run but keeps step with no loop.
 */
static void stop_soon(struct atomic_stops *atomics)
{
    if (atomics->stops_later || atomics->turns < PATIENCE_IN_TURNS)
        return;
    atomics->random = atomics->random * 1664525 + 1013904223;
    atomics->passes = atomics->random >> 28 >> (atomics->random >> 26 & 3);
    atomics->stops = atomics->stops_later = true;
}

void starvation_at_limit(struct thread *t)
{
    if (takes_turns(t) && t->turn.used >= settings.turns.length) {
        t->turn.atomics.turns++;
        FOR_SLOTS (each)
            each->was_outrun |= each->is_woken;
    } else if (t->turn.used >= settings.turns.length / 4) {
        /* Any earlier, a thread that sleeps between its tries would not be ready again. */
        stop_soon(&t->turn.atomics);
    }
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

/* One that has been woken from a futex has the favours of linux/futex_calls.c instead. */
static bool is_another_ready(const struct thread *t)
{
    queue_update(t);
    FOR_SLOTS (each)
        if (each != slot_of(t) && each->state == SLOT_READY && !each->futex)
            return true;
    return false;
}

static void pass_or_end_turn(struct thread *t)
{
    struct atomic_stops *atomics = &t->turn.atomics;

    turns_hold(t);
    /* A full log or a signal can bring the thread to the same instruction twice. */
    if (atomics->passed_at == t->turn.total)
        return;
    if (atomics->passes) {
        atomics->passes--;
        atomics->passed_at = t->turn.total;
        return;
    }
    atomics->stops = atomics->stops_later = false;
    if (!takes_turns(t))
        return;
    /* One that sleeps between its tries might else be asleep at this place in every round. */
    if (!is_another_ready(t)) {
        t->turn.used += settings.turns.length / 4;
        return;
    }
    atomics->turns = 0;
    turns_yield(t);
}

void starvation_before_atomic(struct thread *t)
{
    t->turn.atomics.stops = false;
    pass_or_end_turn(t);
}

void starvation_before_call(struct thread *t)
{
    if (t->turn.atomics.stops_later)
        pass_or_end_turn(t);
}
