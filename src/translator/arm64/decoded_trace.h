/* Chooses and decodes the instructions of a new trace. */
#pragma once

#include "translator/arm64/cpu.h"
#include "translator/cache/guide.h"
#include "translator/tools/inside.h"

struct decoded_trace {
    struct instruction instructions[MAX_STEPS];
    struct step *steps; /* in the cache, as far as decoding can fill them */
    unsigned count;
    uint64_t next;   /* where it leads, unless its last instruction decides that */
    bool is_fetched; /* the first instruction could be read and run */
    bool is_checked; /* its code can change, so it must compare its bytes before each run */
    bool is_settled; /* such code is hot, but cannot be guarded; see page_is_settled() */
    const void *is_suspended; /* a word that it must test before each run, or NULL; see pages.h */
    bool leaves_function;     /* `next` is in another function, which a call graph has to know */
    struct inside_marks inside;

    /* The caller sets this for a hot trace, and otherwise clears it. */
    struct guide *guide;
    uint64_t return_addresses[MAX_STEPS]; /* of the calls that it has followed, and not yet left */
    unsigned depth;
    unsigned round_start; /* the step at which a loop has last come back to the trace's start */
    bool knows_x30;       /* nothing has written that since the last of those calls */
};

/* The count is 0 if the instruction at `pc` cannot be translated. */
void decode_trace(struct decoded_trace *decoded, uint64_t pc, bool is_inside);

/* EXIT_DIRECT, unless the engine has to see to the instruction, and so the trace ends with it. */
enum exit_kind exit_after(const struct instruction *in);
/* Whether a turn can end before the instruction, which must then start a trace. */
bool turn_can_end_before(const struct instruction *in);

static inline const struct instruction *last_instruction(const struct decoded_trace *decoded)
{
    return &decoded->instructions[decoded->count - 1];
}
