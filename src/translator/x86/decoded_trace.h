/* Chooses and decodes the instructions of a new trace. */
#pragma once

#include "translator/cache/code_cache.h"

struct path {
    struct instruction instructions[MAX_STEPS + 1];
    struct step *steps; /* in the cache, as far as decoding can fill them */
    unsigned count;
    uint64_t next;           /* where it leads, unless its last instruction decides that */
    uint16_t registers;      /* a bit for each that it uses */
    bool is_checked;         /* it must check its bytes, which follow one another in memory */
    bool enters;             /* it is entered outside, at the start of a function to count inside */
    bool calls_from_inlined; /* it ends in a call that is made by an inlined copy of one */
    bool leaves_function;    /* `next` is in another function, which a call graph has to know */
};

/*
 * The count is 0 if the instruction at `pc` cannot be translated. Its kind then says why; that is
 * KIND_UNKNOWN also if it cannot be fetched.
 */
void path_choose(struct path *path, uint64_t pc, bool is_inside);

/* Whether the engine has to finish the instruction, and so the trace ends with it. */
bool path_needs_engine(const struct instruction *in);
