/* Chooses and decodes the instructions of a new trace. */
#pragma once

#include "translator/cache/guide.h"
#include "translator/tools/inside.h"
#include "translator/x86/emit.h"

struct decoded_trace {
    struct instruction instructions[MAX_STEPS + 1];
    struct step *steps; /* in the cache, as far as decoding can fill them */
    unsigned count;
    uint64_t next;      /* where it leads, unless its last instruction decides that */
    uint16_t registers; /* a bit for each that it uses */
    bool is_checked;    /* its code can change, so it must compare its bytes before each run */
    bool is_settled;    /* such code is hot, but cannot be guarded; see page_is_settled() */
    const void *is_suspended; /* a word that it must test before each run, or NULL; see pages.h */
    struct inside_marks inside;

    /* The caller sets this for a hot trace, and otherwise clears it. */
    struct guide *guide;
    uint64_t return_addresses[MAX_STEPS]; /* of the calls that it has followed, and not yet left */
    unsigned depth;
    unsigned limit_test; /* the step before which it tests the limit of a turn, or 0 */
};

/*
 * The count is 0 if the instruction at `pc` cannot be translated. Its kind then says why; that is
 * KIND_UNKNOWN also if it cannot be fetched.
 */
void decode_trace(struct decoded_trace *decoded, uint64_t pc, bool is_inside);

/*
 * Just before an instruction that overwrites the flags or a register, a counter can use them at no
 * cost. That does not hold if the instruction can fault, as a handler would then see the old value.
 */
static inline bool overwrites_flags(const struct instruction *in)
{
    return in->traits & TRAIT_SETS_FLAGS && !in->has_address && in->bytes[0] != 0xf0;
}

/* Whether the engine has to finish the instruction, and so the trace ends with it. */
bool instruction_needs_engine(const struct instruction *in);
