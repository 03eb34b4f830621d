/*
 * Translates again the code that has proved hot, along the way that it mostly goes.
 *
 * A first trace is short, and assumes that no branch is taken. A hot trace follows the counters of
 * the first ones through branches, calls and returns (cache/guide.h). It thus needs one counter for
 * many instructions, and it lies together with its stubs and with other hot code.
 *
 * Some side exits of first traces count down as they run. At zero, the thread looks through its
 * counters for traces that have run often. No count depends on any of this.
 */
#pragma once

#include "translator/cache/code_cache.h"

/* Whether the stub of this side exit must take 1 from `exits_left`, and leave at 0.
 */
bool hot_traces_count_down(const struct trace *trace, const struct exit *exit);
/* Once the thread's `exits_left` is 0, as it is at first. It needs engine_lock. */
void hot_traces_make(struct thread *thread);
