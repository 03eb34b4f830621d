/*
 * The branch predictor and the cache of code, as sim-cycles has them. Neither uses an address: a
 * branch is known by the order in which the thread first took it, so moving code changes nothing.
 *
 * Prediction is after Seznec and Michaud's TAGE. Each branch has a counter, which is overruled by
 * the entry that matches the longest history of taken branches.
 */
#pragma once

#include "translator/tools/cycles/operations.h"

enum { HISTORIES = 2, LONGEST_HISTORY = 48, HISTORY_RING = 64 };
enum { DIRECTION_BITS = 14, TARGET_BITS = 12 };

/* A branch that has gone one way so often in a row is predicted to go that way, with no look-up. */
enum { STEADY_RUN = LONGEST_HISTORY };

#define HISTORY_FACTOR UINT64_C(0x9e3779b97f4a7c15)

struct branch {
    uint32_t key; /* 0 until it is first taken */
    /* Each level of the cache of code holds the branch until it has had this many misses. */
    uint32_t near_until, far_until;
    union {
        struct {
            /* The way it last went, plus twice how often it must still go so to be steady. */
            uint8_t habit;
            int8_t counter; /* 0 and above say taken */
        };
        struct {
            uint32_t last_target : 31;
            uint32_t has_several_targets : 1;
        };
    };
};

/* All zeros is one that has seen nothing. */
struct front_end {
    uint32_t branch_count, near_misses, far_misses, taken_count;
    /* After each taken branch, a polynomial hash of all so far. Two give that of those between. */
    uint64_t hash, hashes[HISTORY_RING];
    struct direction {
        uint16_t tag;
        int8_t counter;
        bool is_proven; /* it has been right since it was made */
    } directions[HISTORIES][1 << DIRECTION_BITS];
    struct target {
        uint32_t tag, target;
    } targets[HISTORIES][1 << TARGET_BITS];
    struct branch branches[MAX_BRANCHES];
};

static inline bool front_end_holds(const struct front_end *f, const struct branch *branch)
{
    return (int32_t)(branch->near_until - f->near_misses) > 0;
}

/* Brings in the code that leads to a branch which is not held. Returns the ticks that it takes. */
uint64_t front_end_fetch(struct front_end *f, struct branch *branch);

/* These two learn the outcome, and return whether it was mispredicted. */
bool front_end_misses_direction(struct front_end *f, struct branch *branch, bool is_taken);
bool front_end_misses_target(struct front_end *f, struct branch *branch, uint64_t address);

static inline bool branch_stays_steady(const struct branch *branch, bool is_taken)
{
    return branch->habit == is_taken;
}

static inline void front_end_note_taken(struct front_end *f, const struct branch *branch)
{
    f->hash = (f->hash + branch->key) * HISTORY_FACTOR;
    f->hashes[++f->taken_count % HISTORY_RING] = f->hash;
}
