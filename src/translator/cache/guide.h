/* Tells the decoder which way a thread has mostly gone, from the counters of the traces there. */
#pragma once

#include "translator/cache/code_cache.h"

/* A chance is a number up to this. */
enum { CERTAIN = 1 << 16 };

struct guide {
    const struct thread *thread;
    struct trace *trace; /* that has the counts for the present instruction */
    unsigned step;       /* of that instruction in it */
    int64_t runs;        /* that reached that step */
    run_counts ends;
    uint32_t chance;                  /* that a run of the new trace gets this far */
    uint32_t exit_chances[MAX_STEPS]; /* that it leaves by the side exit of each of its steps */
};

/* How often the thread has entered the trace. Also gives how those runs ended. */
int64_t guide_count_runs(const struct thread *thread, const struct trace *trace, run_counts ends);

void guide_start(struct guide *guide, const struct thread *thread, struct trace *trace);
/* Moves on to `pc`. Returns false if a trace that has `length` steps had better end before it. */
bool guide_go_to(struct guide *guide, uint64_t pc, unsigned length);
/* Whether the present conditional branch, which is the new trace's step `index`, is mostly taken.
 */
bool guide_is_taken(struct guide *guide, unsigned index);

/* The target of the indirect branch at `pc` may be guessed, until that has once been wrong. */
bool guide_may_guess(uint64_t pc);
void guide_stop_guessing(uint64_t pc);
