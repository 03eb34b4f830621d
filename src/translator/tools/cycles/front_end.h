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

/*
 * Hashes of the last 8 runs and the last 64. Each run shifts the older ones towards the top, where
 * few of their bits are left. Those must tell two runs apart however their traces are numbered. So
 * the first hash keeps a whole byte of the number, and the second has only the rest of each run.
 */
struct path {
    uint64_t recent, whole;
};

/* From the top, a guess has 16 bits of tag, 3 of confidence, and 13 of its outcome. */
enum { ONE_CONFIDENCE = 1 << 13, FULL_CONFIDENCE = 4 * ONE_CONFIDENCE };
#define GUESS_TAG UINT32_C(0xffff0000)

/* The way that a run has gone, in full and as a guess has it. Neither is 0. */
struct outcome {
    uint64_t word;
    unsigned guess;
};

static inline struct outcome exit_outcome(struct trace_run run)
{
    return (struct outcome){run.word, run_exit(run)};
}

/* Only their distance makes two targets pass for one, so moving the code changes no guess. */
static inline struct outcome target_outcome(uint64_t address)
{
    return (struct outcome){address, (uint32_t)address % (ONE_CONFIDENCE - 1) + 1};
}

/*
 * A place where a run can go several ways. For each outcome, `streak` is doubled and the outcome's
 * word is subtracted. So it comes to equal a word that has come 40 to 64 times in a row, and then
 * stays. No history could foresee the end of such a streak. So that outcome needs no look-up, and
 * the next one that differs is mispredicted.
 */
struct choice {
    uint64_t streak;
    uint16_t usual; /* a guess with no tag */
    bool is_steady;
} __attribute__((packed));

struct trace_record {
    /* The streak is inverted unless the trace is near, so one comparison does for most runs. */
    _Alignas(16) struct choice exit;
    bool is_near;       /* it is in the first level of the cache of code */
    uint32_t far_until; /* the second level holds it until that has had this many misses */
};

/* All zeros is one that has seen nothing. */
struct front_end {
    uint32_t oldest_near, far_misses;
    uint32_t near_traces[CORE_NEAR_TRACES]; /* a ring of indices in `traces` */
    /*
     * In pairs, with the last used first. Otherwise two frequent histories would often share one
     * place, by chance, and keep displacing each other.
     */
    uint32_t guesses[HISTORIES][1 << GUESS_BITS][2];
    struct trace_record traces[KNOWN_TRACES];
    struct choice targets[KNOWN_TRACES];
};

static inline struct path path_after(struct path path, struct trace_run run)
{
    return (struct path){(path.recent << 8) + (run.word >> RUN_TRACE_SHIFT),
                         (path.whole << 1) + (run.word >> RUN_EXIT_SHIFT)};
}

static inline void set_near(struct trace_record *record, bool is_near)
{
    record->exit.streak ^= -(uint64_t)(record->is_near != is_near);
    record->is_near = is_near;
}

/*
 * Brings in the code of a trace that is not near, and returns the ticks that it takes. Both levels
 * are fully associative, and drop what they fetched longest ago.
 */
static inline uint64_t front_end_fetch(struct front_end *f, struct trace_record *record)
{
    uint32_t *oldest = &f->near_traces[f->oldest_near];

    set_near(&f->traces[*oldest], false);
    set_near(record, true);
    *oldest = (uint32_t)(record - f->traces);
    f->oldest_near = f->oldest_near + 1 < CORE_NEAR_TRACES ? f->oldest_near + 1 : 0;
    if (record->far_until - f->far_misses - 1 < CORE_FAR_TRACES)
        return TICKS_NEAR_FETCH;
    record->far_until = ++f->far_misses + CORE_FAR_TRACES;
    return TICKS_FAR_FETCH;
}

/* A guess's tag, with its index above. Only the top of the product depends on the older runs. */
static inline uint64_t guess_hash(uint64_t history, uint64_t name)
{
    return (history + name) * HASH_FACTOR >> (32 - GUESS_BITS);
}

/* A guess of this pair is for that history only if it also has the hash's bits of GUESS_TAG. */
static inline uint32_t *guesses_at(struct front_end *f, int history, uint64_t hash)
{
    return f->guesses[history][hash >> 32];
}

static inline bool guess_has_tag(uint32_t guess, uint64_t hash)
{
    return (guess ^ (uint32_t)hash) <= ~GUESS_TAG;
}

/* Returns the hash's guess if that is first in its pair. If it is second, it returns 0. */
static inline uint32_t first_guess(struct front_end *f, int history, uint64_t hash,
                                   uint32_t if_none)
{
    const uint32_t *pair = guesses_at(f, history, hash);
    uint32_t first = pair[0], guess = guess_has_tag(pair[1], hash) ? 0 : if_none;

    return guess_has_tag(first, hash) ? first : guess;
}

static inline bool choice_is_steady(const struct choice *choice, struct outcome outcome)
{
    return choice->streak == outcome.word;
}

/*
 * Notes an outcome other than the steady one. Returns whether it is foreseen by a guess that is
 * first in its pair and has nothing left to learn, as most are. A branch to pick the guess would
 * often be mispredicted.
 */
static inline bool front_end_is_sure(struct front_end *f, struct choice *choice, uint64_t name,
                                     struct outcome outcome, struct path path)
{
    if (RARE(choice->is_steady))
        return false;
    choice->streak = 2 * choice->streak - outcome.word;
    if (RARE(choice_is_steady(choice, outcome))) {
        *choice = (struct choice){outcome.word, (uint16_t)(FULL_CONFIDENCE + outcome.guess), true};
        return true;
    }

    uint32_t guess = first_guess(f, 1, guess_hash(path.whole, name),
                                 first_guess(f, 0, guess_hash(path.recent, name), choice->usual));

    return (guess & ~GUESS_TAG) == FULL_CONFIDENCE + outcome.guess;
}

/*
 * Learns any other outcome, and returns what was predicted. That is 0 the first time.
 * `name` tells the choice from others that the same path leads to.
 */
unsigned front_end_predict(struct front_end *f, struct choice *choice, uint64_t name,
                           struct outcome outcome, struct path path);
/* The same for a choice that arises only when another was wrong, and so has no `struct choice`. */
unsigned front_end_predict_again(struct front_end *f, uint64_t name, struct outcome outcome,
                                 struct path path);
