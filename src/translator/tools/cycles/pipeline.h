/*
 * The timing of one thread on an out-of-order core. Each run takes the time that its instructions
 * need to issue, which was worked out when it was translated. Issue stalls for a loop's chain of
 * dependence, for code that has to be fetched, and after a mispredicted branch. A miss stalls it
 * only once a window's worth of instructions has followed, so the misses within that overlap.
 */
#pragma once

#include "translator/tools/cycles/address_sources.h"
#include "translator/tools/cycles/data_caches.h"
#include "translator/tools/cycles/front_end.h"
#include "translator/tools/cycles/loops.h"

enum { MAX_WAITS = 256 };

/* Is told of a step that has added to the pipeline's costs, and must clear them. */
typedef void news_function(void *context, const struct step *step, uint64_t address);

/* All zeros is one that has run nothing. */
struct pipeline {
    uint64_t issued, stalled; /* their sum is the time at which the next run issues */
    uint64_t finished;        /* when all misses so far are over */
    uint64_t loaded;          /* the same for those of loads */
    /* The misses that could stall: when `issued` has reached `due`, issue waits until `end`. */
    uint8_t first_wait, next_wait;
    struct wait {
        uint64_t due, end;
    } waits[MAX_WAITS];

    struct path path;
    uint64_t run_sum;
    bool has_gone_back; /* in the last batch's last run */

    /* For sampling.h. */
    bool has_wide_address;
    uint64_t fetch_ticks; /* since it last cleared this */
    int64_t extra_work;   /* likewise, by run_extra_work() */

    struct costs costs;
    news_function *tell; /* or NULL */
    void *context;
    /* The round that began before the last batch, ended in it, and held back the end of work. */
    struct round spanning_round;

    uint64_t generation; /* of the code cache, whose traces the next three name */
    struct run_history history;
    struct loops loops;
    struct address_source_cache sources;

    struct data_caches caches;
    struct front_end front_end;
};

/* Replays the runs that begin before `end`, from their words in the log. Returns the next run. */
const uint64_t *pipeline_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end);
/* When all so far has finished, which is the thread's cost. */
uint64_t pipeline_time(struct pipeline *p);
/* One line of a rep instruction's source or destination. */
void pipeline_stream(struct pipeline *p, uint64_t address, bool is_store);
/* Issues nothing until all that was issued has finished, as on entering the kernel. */
void pipeline_drain(struct pipeline *p);

/* A logged address may have been rounded. Only in a fight for the line does that matter. */
static inline uint64_t pipeline_address(const struct pipeline *p, struct trace_run run,
                                        unsigned index, uint64_t logged)
{
    if (LIKELY(!p->caches.sharer_bit ||
               !contention_may_apply(&p->caches.contention, logged / LINE_SIZE)))
        return logged;

    uint64_t exact = logged + (uint64_t)(int64_t)operation_at_address(run, index)->offset;

    return exact / LINE_SIZE == logged / LINE_SIZE ? exact : logged;
}

/* Roughly the cycles of all that has been replayed, with no timing: a word takes about one. */
static inline int64_t pipeline_work(const struct pipeline *p)
{
    return p->history.batch_position + (int64_t)(p->caches.least_ticks / TICKS_PER_CYCLE);
}

/* Issues nothing for so long. */
static inline void pipeline_delay(struct pipeline *p, uint64_t ticks)
{
    p->issued += ticks;
}
