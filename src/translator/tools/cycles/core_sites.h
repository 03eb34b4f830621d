/*
 * The core's own time, by operation, for a profile. It moves on at nearly every operation, so it is
 * summed here, and only given to the sites before they are written.
 */
#pragma once

#include "translator/base/runtime.h"

/* Returns a sum of ticks for each operation that has been made so far, by its index. */
uint64_t *core_sites_ticks(void);
/* Moves the sums to the sites. It needs engine_lock. */
void core_sites_flush(void);
/* For the child of a fork. */
void core_sites_clear(void);
