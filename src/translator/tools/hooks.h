/*
 * A hook is an exit at the start of a trace, by which a tool hears that a function is entered or
 * has returned. The thread then goes on in that trace.
 */
#pragma once

#include "translator/tools/tool.h"

/* These two need engine_lock. A step at a hooked function's entry has to start a trace. */
bool hooks_need_trace(const struct step *step);
/* Returns the hook for a trace that starts with the step, or 0. */
uint8_t hooks_of(const struct step *step);

/*
 * After EXIT_HOOK, while the thread is still in the cache. `step` is the trace's first. If this
 * returns false, the thread has to leave the cache, call the second, and come to the hook again.
 */
bool hooks_pass(struct thread *thread, uint8_t hook, const struct step *step);
void hooks_serve(struct thread *thread, uint8_t hook);
