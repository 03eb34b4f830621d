/*
 * A run is one pass through a trace, up to the exit that it takes. In the log it is one word that
 * describes it, then a word for each address that it used, and last any indirect branch's target.
 */
#pragma once

#include "translator/cache/code_cache.h"

enum { MAX_RUN_ADDRESSES = 15, RUN_TRACE_SHIFT = 4 };

#define SELDOM __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(condition, 0)
/* With this, GCC also saves registers around the calls that follow, and not in the usual path. */
#define RARE(condition) __builtin_expect_with_probability(condition, 0, 0.998)

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* A hash of a line's or a page's number that is below `slots`, which is a power of two. */
static inline size_t slot_of(uint64_t number, uint32_t slots)
{
    return (uint32_t)number * UINT32_C(0x9e3779b1) / (UINT32_MAX / slots + 1);
}

enum access { ACCESS_LOAD, ACCESS_STORE, ACCESS_UPDATE, ACCESS_PREFETCH };

/* It has all that the usual run needs, so that the trace itself is seldom looked at. */
union trace_run {
    struct {
        uint32_t goes_back : 1; /* it takes a branch to a lower address, as each loop must */
        uint32_t has_target : 1;
        uint32_t unused : 2;
        uint32_t trace : 20;
        uint32_t exit : 8; /* twice its steps, plus 1 if it left by a side exit */
        uint16_t writes;   /* a bit for each address, which is set if it is written; then a 1 */
        uint16_t ticks;    /* that it takes to issue. Hardly any address has bits here */
    };
    uint64_t word;
};

static inline union trace_run run_at(const uint64_t *word)
{
    return (union trace_run){.word = *word};
}

static inline unsigned run_address_count(union trace_run run)
{
    return 31 - (unsigned)__builtin_clz(run.writes | 1U);
}

static inline unsigned run_word_count(union trace_run run)
{
    return 1 + run_address_count(run) + run.has_target;
}

/* Whether a run of the trace's first `steps` steps logs a target. */
static inline bool run_has_target(const struct trace *trace, unsigned steps)
{
    enum flow flow = step_type(trace_last_step(trace))->flow;

    return steps == trace->step_count && (flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL);
}

static inline unsigned run_step_count(union trace_run run)
{
    return run.exit / 2U;
}

static inline const struct trace *run_trace(union trace_run run)
{
    return &cache.traces[run.trace];
}

/* What the first instruction that uses the run's address number `index` does with it. */
static inline enum access run_access(union trace_run run, unsigned index)
{
    return run_trace(run)->accesses >> 2 * index & 3;
}

/* The words that a thread has logged are numbered from 0, and the last so many can be read. */
enum { HISTORY_WORDS = 256 };

struct run_history {
    const uint64_t *batch; /* that is being read */
    int64_t batch_position;
    uint64_t earlier[HISTORY_WORDS];
};

static inline int64_t history_position(const struct run_history *history, const uint64_t *word)
{
    return history->batch_position + (word - history->batch);
}

static inline const uint64_t *history_at(const struct run_history *history, int64_t position)
{
    int64_t index = position - history->batch_position;

    return index >= 0 ? &history->batch[index]
                      : &history->earlier[(uint64_t)position % HISTORY_WORDS];
}

static inline void history_end_batch(struct run_history *history, const uint64_t *end)
{
    int64_t count = MIN(end - history->batch, HISTORY_WORDS);
    size_t first = (uint64_t)history_position(history, end - count) % HISTORY_WORDS;

    /* A profile replays each run by itself, and memcpy is slow to start. */
    if (count < HISTORY_WORDS) {
        for (const uint64_t *word = end - count; word < end; word++)
            history->earlier[first++ % HISTORY_WORDS] = *word;
    } else {
        memcpy(history->earlier + first, end - count, (HISTORY_WORDS - first) * sizeof(*end));
        memcpy(history->earlier, end - first, first * sizeof(*end));
    }
    history->batch_position += end - history->batch;
}
