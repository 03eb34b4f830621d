/* Takes runs through the caches and the TLB without timing them, in about half the time. */
#pragma once

#include "translator/tools/cycles/pipeline.h"

/* How much more may go untimed. */
struct allowance {
    int64_t work;       /* by pipeline_work() */
    int64_t extra_work; /* by run_extra_work() */
};

/*
 * Stops after the run that spends either allowance, or that loses a line to another thread. Returns
 * the next run. Where it stops does not depend on where batches end.
 */
const uint64_t *untimed_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end,
                               struct allowance *left);
