/*
 * A load gets its data from a recent store only if that has all of it. Otherwise it waits until the
 * store has retired and reached the cache, as when a struct is written by fields and then copied
 * whole. Later stores retire behind that load, so such waits follow each other.
 */
#pragma once

#include "translator/tools/cycles/operations.h"

enum { MAX_BLOCKED_LOADS = 16 };

/* Loads that wait side by side count as one. */
struct blocked_loads {
    unsigned count;
    uint32_t steps[MAX_BLOCKED_LOADS];
};

/* Finds them in the runs from position `start` to `end`. */
void forwarding_find_blocked(struct blocked_loads *blocked, const struct run_history *history,
                             int64_t start, int64_t end);
