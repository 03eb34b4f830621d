/*
 * The timing of one thread on an out-of-order core. Operations are issued in order at the core's
 * rate, and each starts when its sources are ready. Issue waits when the window of unfinished
 * operations is full, and after a mispredicted branch. So chains of dependence, and the overlap of
 * misses, come out of the replay itself, wherever the traces were cut.
 */
#pragma once

#include "translator/tools/cycles/data_caches.h"
#include "translator/tools/cycles/front_end.h"

enum { FORWARDED_STORES = 512 };

/* The window moves in grains of so many issue ticks. */
enum { WINDOW_GRAIN = 128, WINDOW_RING = 32 };

/* All zeros is one that has run nothing. A block is what runs up to a taken branch. */
struct pipeline {
    uint64_t ready[PLACES]; /* when each place has its value */
    struct clocks {
        uint64_t now;      /* when the current block began to issue */
        uint64_t finished; /* when all so far have finished, which is the thread's cost */
        uint64_t pending;  /* the issue ticks of the current block so far */
    } clocks;
    uint64_t issued; /* the issue ticks of all earlier blocks */
    /* For each of the last grains, when the blocks that were issued by its end have finished. */
    uint64_t window[WINDOW_RING];
    bool has_news; /* `costs` may have changed */
    struct {
        uint64_t address, ready;
    } stores[FORWARDED_STORES];
    uint64_t updated_address;
    unsigned sharer_bit;
    struct costs costs;
    struct data_caches caches;
    struct front_end front_end;
};

/* Replays whole runs of traces, from the words that the log has for them. */
void pipeline_replay(struct pipeline *p, const uint64_t *words, const uint64_t *end);

/* Is told of an operation that has added to the pipeline's costs, and must clear them. */
typedef void news_function(void *context, struct trace_run run, const struct operation *op);

/* The same, adding the core's own ticks to `ticks`, by the index of each operation. */
void pipeline_replay_by_operation(struct pipeline *p, const uint64_t *words, const uint64_t *end,
                                  uint64_t *ticks, news_function *tell, void *context);
/* Replays one operation, and returns the word after any that it took. */
const uint64_t *pipeline_replay_one(struct pipeline *p, const struct operation *op, bool is_turned,
                                    const uint64_t *words);
/* One line of a rep instruction's source or destination. */
void pipeline_stream(struct pipeline *p, uint64_t address, bool is_store);
/* Issues nothing for so long. */
void pipeline_delay(struct pipeline *p, uint64_t ticks);
/* Issues nothing until all that was issued has finished, as on entering the kernel. */
void pipeline_drain(struct pipeline *p);
