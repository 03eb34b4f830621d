/*
 * Counting only inside the functions that --inside names. Code is translated twice: outside without
 * counters, and inside with them. Mostly the stack pointer alone tells when a function has ended.
 * This tool deals with the rest: a function is left when its stack is, and goes on when that stack
 * is resumed, on any thread.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool inside_tool;

/* What is known of a trace as its steps are marked. */
struct inside_marks {
    bool is_entered_inside;
    bool enters;             /* it is entered outside, at the start of a function to count inside */
    bool calls_from_inlined; /* it ends in a call that is made by an inlined copy of one */
};

/*
 * Sets the flags of a new trace's next step. `jump_target` is 0 unless it is a direct branch other
 * than a call. Returns false if the step has to start a trace of its own.
 */
bool inside_mark_step(struct inside_marks *marks, struct step *step, bool is_first, bool is_call,
                      uint64_t jump_target);

/* After EXIT_UNWOUND: whether the thread is above the function's frame only by changing stacks. */
bool inside_is_on_other_stack(const struct thread *thread);
