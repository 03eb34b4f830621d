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

/* The entry for this history of the choice `name`, and the tag that it must have. */
static inline uint32_t *front_end_guess(uint32_t *table, uint64_t history, uint64_t name,
                                        uint32_t *tag)
{
    uint64_t hash = (history + name) * HASH_FACTOR;

    *tag = (uint32_t)(hash >> (32 - GUESS_BITS)) & GUESS_TAG;
    return &table[hash >> (64 - GUESS_BITS)];
}

/* Whether the whole path predicts the outcome, and has nothing to learn from it. */
static inline bool front_end_is_sure(struct front_end *f, uint64_t name, unsigned outcome,
                                     struct path path)
{
    uint32_t tag;
    const uint32_t *guess = front_end_guess(f->guesses[HISTORIES - 1], path.whole, name, &tag);

    return *guess == tag + FULL_CONFIDENCE + outcome;
}

/*
 * For an outcome other than the steady one: learns it, and returns what was predicted. That is 0
 * the first time. `name` tells the choice from others that the same path leads to.
 */
unsigned front_end_predict(struct front_end *f, struct choice *choice, uint64_t name,
                           unsigned outcome, struct path path);
