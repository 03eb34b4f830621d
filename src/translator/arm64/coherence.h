/*
 * An arm64 CPU fetches instructions past its data cache. So code that has been written must be
 * cleaned from that, and dropped from every CPU's instruction cache, before any thread can reach
 * it. All of this needs engine_lock.
 */
#pragma once

#include "translator/base/runtime.h"

/* Notes code that has been written. */
void coherence_note(const void *start, const void *end);
/* Makes all that has been noted visible to the fetches of every CPU. */
void coherence_flush(void);
