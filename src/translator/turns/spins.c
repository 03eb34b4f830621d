#include "translator/turns/spins.h"

#include "translator/turns/clock.h"
#include "translator/turns/queue.h"
#include "translator/turns/starvation.h"
#include "translator/turns/turns.h"

/* A look follows so many rounds of a loop with the same state, each of at most so many branches. */
enum { ROUNDS_IN_LOOK = 8, BRANCHES_IN_ROUND = 6 };
/* For so many whole turns after a spin a thread is looked at very often, and then often. */
enum { LIKELY_TURNS = 4, SUSPECT_TURNS = 32 };
enum { LEAST_SPACING = 1000, MOST_SPACING = 250000 };
/* A thread that keeps pausing in vain gives up the turn ever less often, down to this. */
enum { MAX_PAUSES_IN_TURN = 64 };

/* The time that passes for a pause, and for another round of a spin, if nothing else can happen. */
#define PAUSE_TIME MICROSECOND
#define SPIN_TIME (20 * MICROSECOND)

/* If all who could run spin, they are waiting for the clock, which need not crawl at their pace. */
static void skip_time(uint64_t duration)
{
    struct slot *sleeper = NULL;
    uint64_t now = clock_now();

    FOR_SLOTS (each)
        if (each->state == SLOT_READY && !each->is_spinning)
            return;

    uint64_t deadline = queue_first_deadline(&sleeper);
    if (!sleeper || deadline <= now)
        return;
    duration = MIN(duration, deadline - now);
    sleeper->waited += duration;
    clock_advance_to(now + duration);
}

static void give_way(struct thread *t, uint64_t duration)
{
    slot_of(t)->is_spinning = true;
    queue_update(t);
    skip_time(duration);
    turns_yield(t);
}

/* Returns whether the thread has kept coming back to where the look began, in the same state. */
static bool look(struct thread *t)
{
    if (!t->turn.spin.looks) {
        t->turn.spin.looks = BRANCHES_IN_ROUND;
        t->turn.spin.rounds = 0;
        t->turn.spin.pc = t->pc;
        t->turn.spin.state = arch_hash_state(t);
        return false;
    }
    t->turn.spin.looks--;
    if (t->pc != t->turn.spin.pc)
        return false;

    bool is_same = arch_hash_state(t) == t->turn.spin.state;

    t->turn.spin.looks = is_same ? BRANCHES_IN_ROUND : 0;
    return is_same && ++t->turn.spin.rounds == ROUNDS_IN_LOOK;
}

/* Returns the work until the next look. Looks take time, and most threads never spin. */
static uint64_t spacing_of_looks(const struct turn_state *turn)
{
    if (turn->spin.suspicion > SUSPECT_TURNS - LIKELY_TURNS)
        return MAX(turn->used / 32, LEAST_SPACING);
    return MIN(turn->spin.suspicion ? turn->used : 15 * turn->used, MOST_SPACING);
}

void spins_at_limit(struct thread *t)
{
    uint64_t length = settings.turns.length;

    turns_hold(t);
    starvation_at_limit(t);
    if (!takes_turns(t)) {
        turns_set_limit(t, t->turn.used + INT32_MAX);
    } else if (t->turn.used >= length) {
        slot_of(t)->is_spinning = false;
        clock_follow_kernel(t);
        t->turn.spin.suspicion -= t->turn.spin.suspicion > 0;
        turns_yield(t);
    } else if (look(t)) {
        t->turn.spin.suspicion = SUSPECT_TURNS;
        give_way(t, SPIN_TIME);
    } else if (t->turn.spin.looks) {
        turns_set_limit(t, t->turn.used);
    } else {
        slot_of(t)->is_spinning = false;
        turns_set_limit(t, MIN(t->turn.used + spacing_of_looks(&t->turn), length));
    }
}

void spins_pause(struct thread *t)
{
    turns_hold(t);
    if (!takes_turns(t))
        return;

    uint64_t gap = t->turn.total - t->turn.spin.paused_at;

    /* A round that has found something to do takes another way than the one before. */
    t->turn.spin.repeats = gap == t->turn.spin.gap ? t->turn.spin.repeats + 1 : 0;
    t->turn.spin.gap = gap;
    t->turn.spin.paused_at = t->turn.total;

    uint32_t repeats = t->turn.spin.repeats;
    if (repeats % MAX_PAUSES_IN_TURN == 0 || !(repeats & (repeats - 1)))
        give_way(t, PAUSE_TIME * MIN(repeats / 2, MAX_PAUSES_IN_TURN));
}

void spins_yield(struct thread *t)
{
    give_way(t, SPIN_TIME);
}

void spins_before_poll(struct thread *t)
{
    if (t->turn.spin.ignores_poll)
        turns_yield(t);
}

void spins_after_poll(struct thread *t, bool has_found)
{
    t->turn.spin.ignores_poll = has_found;
}

void spins_use_file(struct thread *t)
{
    t->turn.spin.ignores_poll = false;
}
