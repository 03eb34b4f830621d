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

/* Each returns the quantity that counts the miss, or 0 if the prediction was right. */
enum sim_quantity predict_direction(struct predictor *p, uint64_t branch, bool is_taken);
/* For a call, a return or an indirect jump. */
enum sim_quantity predict_target(struct predictor *p, const struct step *step, uint64_t target);
