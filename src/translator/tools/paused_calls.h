/* The calls of --inside whose stacks have been switched away from. All needs engine_lock. */
#pragma once

#include "translator/base/runtime.h"

/* How far above where it was left a stack is resumed: by a return, and by longjmp. */
enum { RETURN_SLACK = 16, LONGJMP_SLACK = 512 };

/*
 * The stack pointer has gone from `from` to `to`. `frame` is where the return address of the call
 * that it leaves lies, or 0 if it leaves none.
 */
void paused_calls_leave(uint64_t from, uint64_t to, uint64_t frame);
/* Returns the frame of the call that goes on with this stack pointer, or 0. */
uint64_t paused_calls_resume(uint64_t to);

/* The same two for a switch that overwrites the stack (stack_switch.h). */

/* Before the copy. Returns what stands for the call. */
struct pause_kind *paused_calls_leave_copied(uint64_t from, uint64_t frame);
/* After it. `last` is the call that the thread has last left so, or NULL. */
uint64_t paused_calls_resume_copied(uint64_t from, uint64_t to, struct pause_kind *last);
