/*
 * Counting only inside the functions that --inside names. Code is translated twice: outside without
 * counters, and inside with them. Mostly the stack pointer alone tells when a function has ended.
 * This tool deals with the rest: a function is left when its stack is, and goes on when that stack
 * is resumed, on any thread. A thread or process that is started inside is counted to its end.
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

/* Has the thread counted or not, wherever its stack goes. It must not be in the cache. */
void inside_set_for_good(struct thread *thread, bool is_inside);

/* The stack pointer with which a thread that is inside has entered the outermost function. */
uint64_t inside_frame_of(const struct thread *thread);

/* After EXIT_UNWOUND: whether the thread is above the function's frame only by changing stacks. */
bool inside_is_on_other_stack(const struct thread *thread);
