/*
 * The model of a branch predictor. Directions are predicted after Seznec and Michaud's TAGE: a
 * two-bit counter for each branch, overruled by the entry that matches the longest history, and a
 * longer entry made on each miss.
 *
 * The history has the outcomes of the last 64 conditional branches. The caller keeps it, so that it
 * can stay in a register.
 */
#pragma once

#include "translator/tools/log.h"

enum { PREDICTOR_BITS = 12, PREDICTOR_ENTRIES = 1 << PREDICTOR_BITS };
enum { HISTORY_LENGTHS = 3, RETURN_DEPTH = 32 };

/* It is read as one word, so that the compiler picks among several without a branch. */
union tagged_counter {
    struct {
        uint16_t tag;
        uint16_t counter; /* 2 and 3 say taken */
    };
    uint32_t word;
};

/* All zeros is one that has seen nothing. */
struct predictor {
    uint64_t path; /* a few bits of each of the last indirect targets */
    union tagged_counter tables[HISTORY_LENGTHS][PREDICTOR_ENTRIES];
    uint8_t plain[4 * PREDICTOR_ENTRIES];
    struct {
        uint64_t hash, target;
    } in_context[PREDICTOR_ENTRIES];
    uint64_t last_targets[PREDICTOR_ENTRIES];
    uint64_t returns[RETURN_DEPTH];
    uint32_t depth;
};

static inline uint64_t predictor_hash(uint64_t branch, uint64_t context)
{
    uint64_t mixed = (context ^ context >> 32) * UINT64_C(0xff51afd7ed558ccd) + context;

    return (mixed + branch) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t predictor_history_hash(uint64_t branch, uint64_t history, unsigned table)
{
    static const uint64_t spans[HISTORY_LENGTHS] = {0xff, 0xffffff, UINT64_MAX};

    return predictor_hash(branch, history & spans[table]);
}

static inline uint32_t predictor_index(uint64_t hash)
{
    return (uint32_t)(hash >> (64 - PREDICTOR_BITS));
}

static inline uint16_t predictor_tag(uint64_t hash)
{
    return (uint16_t)(hash >> 32) | 1;
}

/* Whether the direction is foreseen by a counter that has nothing left to learn, as most are. */
static ALWAYS_INLINE bool predictor_is_sure(const struct predictor *p, uint64_t branch,
                                            uint64_t history, bool is_taken)
{
    uint32_t word = (uint32_t)p->plain[branch % sizeof(p->plain)] << 16;

#pragma GCC unroll 3
    for (unsigned i = 0; i < HISTORY_LENGTHS; i++) {
        uint64_t hash = predictor_history_hash(branch, history, i);
        uint32_t other = p->tables[i][predictor_index(hash)].word;

        word = (uint16_t)other == predictor_tag(hash) ? other : word;
    }
    return word >> 16 == 3 * is_taken;
}

static inline void predictor_note_call(struct predictor *p, uint64_t return_address)
{
    p->returns[p->depth++ % RETURN_DEPTH] = return_address;
}

/* These two return the quantity that counts the miss, or 0 if the prediction was right. */
enum sim_quantity predict_direction(struct predictor *p, uint64_t branch, uint64_t history,
                                    bool is_taken);
enum sim_quantity predict_target(struct predictor *p, const struct step *step, uint64_t history,
                                 uint64_t target);

/* Returns false for an entry that is no branch. Otherwise it sets `missed` as those two do. */
static ALWAYS_INLINE bool predictor_follow(struct predictor *p, struct entry entry,
                                           uint64_t *history, enum sim_quantity *missed)
{
    *missed = 0;
    if (entry_is_direction(entry.info)) {
        bool is_taken = direction_is_taken(entry.info);

        if (RARE(!predictor_is_sure(p, entry.value, *history, is_taken)))
            *missed = predict_direction(p, entry.value, *history, is_taken);
        *history = 2 * *history + is_taken;
    } else if (entry_is(entry.info, ENTRY_BRANCH, BRANCH_RETURN)) {
        if (RARE(p->returns[--p->depth % RETURN_DEPTH] != entry.value))
            *missed = SIM_MISSED_RETURNS;
    } else if (entry_is(entry.info, ENTRY_BRANCH, BRANCH_CALL)) {
        predictor_note_call(p, entry.value);
    } else if (entry_is(entry.info, ENTRY_BRANCH, BRANCH_INDIRECT)) {
        *missed = predict_target(p, entry_step(entry.info), *history, entry.value);
    } else {
        return false;
    }
    return true;
}
