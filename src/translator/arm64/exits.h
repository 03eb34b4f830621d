/* The ways out of a trace, and the counters on those ways. */
#pragma once

#include "translator/arm64/emit.h"

/* Emits the jump of an exit, and returns that. It can be linked. */
uint32_t emit_exit(struct exit exit);
/* The same, after a test of the turn's limit if the exit `checks_limit`. */
uint32_t emit_onward_exit(struct exit exit);
/* Counts a run of the trace that leaves at `step`, or a whole one if that is the step count. */
void emit_increments(struct trace *trace, unsigned step);
/* Adds to a word of struct thread, and leaves the sum in x17. */
void emit_increment(size_t offset, int64_t amount);

/*
 * A conditional branch reaches only so far, and may not be changed while other threads run it. So
 * it leads to a jump that comes after the rest of the code. With `is_likely`, the counter of a side
 * exit stands there too.
 */
void exits_branch(uint32_t word, struct exit exit, bool is_likely);
/* One more branch to the exit of the last. */
void exits_branch_again(uint32_t word);
/* Emits those jumps, and makes all code from `start` on safe to run. */
void exits_finish(const void *start);
