/*
 * Times only samples of a long run, after the SMARTS of Wunderlich and others. In the gap between
 * two samples the runs only go through the caches, so misses and page faults are still counted in
 * full. A gap's time is its work, at the mean rate of the samples on both sides.
 */
#pragma once

#include "translator/tools/cycles/untimed.h"

/* Work is as in untimed.h, and a rate is in cycles for each unit of it. All zeros is new. */
struct sampler {
    enum {
        PHASE_SAMPLE,
        PHASE_UNTIMED,
        PHASE_WARM_UP, /* the end of a gap, which is timed only to fill the pipeline */
    } phase;
    struct allowance untimed_left;
    int64_t timed_words_left, sample_words;
    int64_t work, ticks; /* so far in this sample, or the work in this gap */
    int64_t gap_work;    /* of the gap before this sample */
    int64_t rate;        /* of time, in the last sample */
    int64_t owed;        /* for gaps. A correction can make it negative for a while */
    int64_t own_cycles;  /* of the thread, up to its last sample */

    /* Moving averages over the samples. */
    int64_t squared_change; /* of `rate` */
    int64_t fetch_rate;
    int64_t word_work; /* for each word, beyond 1 */
    uint32_t random;
};

/*
 * Like pipeline_replay(), but only the sum of the parts of the time is right. Returns what must be
 * added to the pipeline's own time for the gaps.
 */
int64_t sampler_replay(struct sampler *s, struct pipeline *p, const uint64_t *words,
                       const uint64_t *end);
