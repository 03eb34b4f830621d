/*
 * The branch predictor and the cache of code, as sim-cycles has them. Neither uses an address: code
 * is known by the number of its trace, so moving it changes nothing.
 *
 * One prediction is made for each run, of the exit that it takes, and one more for the target of an
 * indirect branch. It is after Seznec and Michaud's TAGE: the usual outcome is overruled by the
 * entry that matches the longest history of runs.
 */
#pragma once

#include "core_table.h"
#include "translator/tools/cycles/runs.h"

enum { HISTORIES = 2, GUESS_BITS = 14, KNOWN_TRACES = 1 << 18 };

/* Hashes of the last 8 runs and the last 64. Each run shifts the older ones towards the top. */
struct path {
    uint64_t recent, whole;
};

/* From the top, a guess has 13 bits of tag, 3 of confidence, and its outcome. */
enum { ONE_CONFIDENCE = 1 << 16, FULL_CONFIDENCE = 4 * ONE_CONFIDENCE };
#define GUESS_TAG UINT32_C(0xfff80000)

/* No history is longer than this, so none could foresee the end of such a streak. */
enum { STEADY_STREAK = 60 };

/* A place where a run can go several ways. No outcome is 0. */
struct choice {
    uint16_t steady; /* the outcome that it has long had, which then needs no look-up; or 0 */
    uint16_t streak; /* how often in a row it has had the usual outcome */
    uint32_t usual;  /* a guess with no tag */
};

struct trace_record {
    /* Each level of the cache of code holds the trace until it has had this many misses. */
    uint32_t near_until, far_until;
    struct choice exit;
};

/* All zeros is one that has seen nothing. */
struct front_end {
    uint32_t near_misses, far_misses;
    uint32_t guesses[HISTORIES][1 << GUESS_BITS];
    struct trace_record traces[KNOWN_TRACES];
    struct choice targets[KNOWN_TRACES];
};

static inline struct path path_after(struct path path, union trace_run run)
{
    return (struct path){(path.recent << 8) + run.word, (path.whole << 1) + run.word};
}

static inline bool front_end_holds(const struct front_end *f, const struct trace_record *record)
{
    return (int32_t)(record->near_until - f->near_misses) > 0;
}

/*
 * Brings in the code of a trace that is not held, and returns the ticks that it takes. Both levels
 * are fully associative, and drop what they fetched longest ago.
 */
static inline uint64_t front_end_fetch(struct front_end *f, struct trace_record *record)
{
    record->near_until = ++f->near_misses + CORE_NEAR_TRACES;
    if ((int32_t)(record->far_until - f->far_misses) > 0)
        return TICKS_NEAR_FETCH;
    record->far_until = ++f->far_misses + CORE_FAR_TRACES;
    return TICKS_FAR_FETCH;
}

static inline uint64_t guess_hash(uint64_t history, uint64_t name)
{
    return (history + name) * HASH_FACTOR;
}

/* The guess is for that history only if it also has the hash's bits of GUESS_TAG. */
static inline uint32_t *guess_at(struct front_end *f, int history, uint64_t hash)
{
    return &f->guesses[history][hash >> (64 - GUESS_BITS)];
}

static inline bool guess_has_tag(uint32_t guess, uint64_t hash)
{
    return (guess ^ (uint32_t)hash) <= ~GUESS_TAG;
}

/*
 * Returns whether an outcome other than the steady one is foreseen by a guess that has nothing left
 * to learn, as most are. It picks the guess with no branch, which the host would often mispredict.
 */
static inline bool front_end_is_sure(struct front_end *f, struct choice *choice, uint64_t name,
                                     unsigned outcome, struct path path)
{
    uint64_t recent_hash = guess_hash(path.recent, name), whole_hash = guess_hash(path.whole, name);
    uint32_t by_recent = *guess_at(f, 0, recent_hash), by_whole = *guess_at(f, 1, whole_hash);
    uint32_t guess = choice->usual;
    unsigned streak = (choice->streak + 1U) & -(unsigned)((uint16_t)guess == outcome);

    guess = guess_has_tag(by_recent, recent_hash) ? by_recent : guess;
    guess = guess_has_tag(by_whole, whole_hash) ? by_whole : guess;
    if (UNLIKELY((guess & ~GUESS_TAG) != FULL_CONFIDENCE + outcome))
        return false;
    if (UNLIKELY(streak >= STEADY_STREAK))
        return false;
    choice->streak = (uint16_t)streak;
    choice->steady = 0;
    return true;
}

/*
 * Learns any other outcome, and returns what was predicted. That is 0 the first time.
 * `name` tells the choice from others that the same path leads to.
 */
unsigned front_end_predict(struct front_end *f, struct choice *choice, uint64_t name,
                           unsigned outcome, struct path path);
