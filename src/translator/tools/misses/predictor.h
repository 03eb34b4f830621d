/*
 * The model of a branch predictor. Directions are predicted after Seznec and Michaud's TAGE: a
 * two-bit counter for each branch, overruled by the entry that matches the longest history, and a
 * longer entry made on each miss.
 */
#pragma once

#include "translator/cache/code_cache.h"

enum { PREDICTOR_BITS = 12, PREDICTOR_ENTRIES = 1 << PREDICTOR_BITS };
enum { HISTORY_LENGTHS = 3, RETURN_DEPTH = 32 };

/* All zeros is one that has seen nothing. */
struct predictor {
    uint64_t history; /* the outcomes of the last 64 conditional branches */
    uint64_t path;    /* a few bits of each of the last indirect targets */
    struct tagged_counter {
        uint16_t tag;
        uint8_t counter; /* 2 and 3 say taken */
    } tables[HISTORY_LENGTHS][PREDICTOR_ENTRIES];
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

static inline uint64_t predictor_history_hash(const struct predictor *p, uint64_t branch,
                                              unsigned table)
{
    static const uint64_t spans[HISTORY_LENGTHS] = {0xff, 0xffffff, UINT64_MAX};

    return predictor_hash(branch, p->history & spans[table]);
}

static inline uint32_t predictor_index(uint64_t hash)
{
    return (uint32_t)(hash >> (64 - PREDICTOR_BITS));
}

static inline uint16_t predictor_tag(uint64_t hash)
{
    return (uint16_t)(hash >> 32) | 1;
}

/* For a counter that is not sure of this direction. `longer` is the table after the counter's. */
enum sim_quantity predictor_learn(struct predictor *p, uint64_t branch, bool is_taken,
                                  uint8_t *counter, unsigned longer);

/* Returns the quantity that counts the miss, or 0 if the prediction was right. */
static ALWAYS_INLINE enum sim_quantity predict_direction(struct predictor *p, uint64_t branch,
                                                         bool is_taken)
{
    uint8_t *counter = &p->plain[branch % sizeof(p->plain)];
    enum sim_quantity missed = 0;
    unsigned longer = 0;

#pragma GCC unroll 3
    for (unsigned i = 0; i < HISTORY_LENGTHS; i++) {
        uint64_t hash = predictor_history_hash(p, branch, i);
        struct tagged_counter *entry = &p->tables[i][predictor_index(hash)];

        if (entry->tag == predictor_tag(hash)) {
            counter = &entry->counter;
            longer = i + 1;
        }
    }
    if (RARE(*counter != 3 * is_taken))
        missed = predictor_learn(p, branch, is_taken, counter, longer);
    p->history = p->history << 1 | is_taken;
    return missed;
}

/* The same for a call, a return or an indirect jump. */
enum sim_quantity predict_target(struct predictor *p, const struct step *step, uint64_t target);
