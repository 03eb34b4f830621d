/*
 * Follows the calls of malloc and its kin. hwcount says where each file has such functions.
 *
 * The allocator runs as it is. The trace at its first instruction starts with a hook: an exit at
 * which the engine reads the arguments. The trace to which the call will return gets one too, for
 * the result. A signal can make a thread pass the same hook twice, which must do no harm.
 *
 * Only the outermost call counts, as allocators call their own functions. `operator new` is the
 * exception: it counts only if it comes back without having called one of the others.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool heap_tool;

/* These two need engine_lock. A step that is an allocator's first has to start a trace. */
bool heap_is_entry(const struct step *step);
/* Returns the hook for a trace that starts with the step, or 0. */
uint8_t heap_hook_of(const struct step *step);

/*
 * After EXIT_HOOK, while the thread is still in the cache. `step` is the trace's first. If this
 * returns false, the thread has to leave the cache, call the second, and come to the hook again.
 */
bool heap_pass_hook(struct thread *thread, uint8_t hook, const struct step *step);
void heap_prepare_hook(struct thread *thread);
