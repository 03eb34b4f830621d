/*
 * Chains of dependence that are carried round a loop. A round is all the runs from one arrival at a
 * trace by a backward branch to the next, with no other round among them. It cannot take less than
 * its longest chain, or than the time for which it needs one unit. That is worked out once for each
 * path that a round takes, through whatever traces and calls.
 */
#pragma once

#include "translator/tools/cycles/operations.h"

/* A longer round takes so long to issue that it is not examined. */
enum { LONGEST_ROUND = HISTORY_WORDS / 2, MAX_ROUND_OPERATIONS = 1024 };
/* A path is examined when it has come so often. Most in a large program never do. */
enum { ENOUGH_SIGHTINGS = 15 };
enum { LOOP_HEADS = 8192, ROUND_BITS = 15, MAX_CHAIN_LINKS = 1 << 16 };

/* An instruction on a chain, with its share of the round's extra time. */
struct chain_link {
    uint32_t step, ticks;
};

struct round {
    uint32_t key;         /* round_key(), plus its sightings up to ENOUGH_SIGHTINGS */
    uint32_t extra_ticks; /* beyond the time that it takes to issue */
    uint16_t first_link, link_count;
};

/* All zeros is one that has seen nothing. */
struct loops {
    int64_t last_end; /* the position at which the last round ended */
    unsigned round_count, link_count;
    struct loop_head {
        uint64_t arrival; /* from the top: the position of the last one, and its trace */
        uint64_t sum;
    } heads[LOOP_HEADS];
    struct round rounds[1 << ROUND_BITS];
    struct chain_link links[MAX_CHAIN_LINKS]; /* each round's in the order in which they run */
};

/* A round that has just ended. */
struct ended_round {
    uint64_t sum; /* of the words of its runs */
    int64_t start, end;
};

/*
 * For a run at `position` that a backward branch has led to. `sum` is that of the words of all runs
 * before it. Returns whether a round has ended.
 */
static inline bool loops_arrive(struct loops *loops, struct trace_run run, int64_t position,
                                uint64_t sum, struct ended_round *ended)
{
    struct loop_head *head = &loops->heads[run_trace_index(run) % LOOP_HEADS];
    uint64_t arrival = (uint64_t)position << RUN_TRACE_BITS | run_trace_index(run);
    uint64_t change = arrival - head->arrival;
    /* If the head was another trace's, the rotation makes this far too long. */
    uint64_t length = change >> RUN_TRACE_BITS | change << (64 - RUN_TRACE_BITS);

    *ended =
        (struct ended_round){sum - head->sum, (int64_t)((uint64_t)position - length), position};
    *head = (struct loop_head){arrival, sum};
    if (length > LONGEST_ROUND || ended->start < loops->last_end)
        return false;
    loops->last_end = position;
    return true;
}

static inline uint64_t round_hash(uint64_t sum)
{
    return (sum ^ sum >> 32) * HASH_FACTOR;
}

static inline uint32_t round_key(uint64_t sum)
{
    return (uint32_t)(round_hash(sum) >> 17) & ~ENOUGH_SIGHTINGS;
}

/* Where the round is, unless another had come there first. */
static inline struct round *loops_first_slot(struct loops *loops, uint64_t sum)
{
    return &loops->rounds[round_hash(sum) >> (64 - ROUND_BITS)];
}

static inline bool round_is_known(const struct round *round, uint64_t sum)
{
    return round->key == round_key(sum) + ENOUGH_SIGHTINGS;
}

/* Counts a sighting of the round, and examines it if that is due. */
const struct round *loops_find(struct loops *loops, const struct run_history *history,
                               struct ended_round ended);
