/*
 * A run is one pass through a trace, up to the exit that it takes. In the log it is one word that
 * describes it, then a word for each address that it used, and last any indirect branch's target.
 * An address that is written is logged inverted, so that one test serves for every address.
 */
#pragma once

#include "core_table.h"
#include "translator/cache/code_cache.h"

enum { MAX_RUN_ADDRESSES = 15 };
enum { LINE_SHIFT = 6, LINE_SIZE = 1 << LINE_SHIFT };

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* A hash of a line's or a page's number that is below `slots`, which is a power of two. */
static inline size_t slot_of(uint64_t number, uint32_t slots)
{
    return (uint32_t)number * UINT32_C(0x9e3779b1) / (UINT32_MAX / slots + 1);
}

enum access { ACCESS_LOAD, ACCESS_STORE, ACCESS_UPDATE, ACCESS_PREFETCH };

static inline bool access_writes(enum access access)
{
    return access == ACCESS_STORE || access == ACCESS_UPDATE;
}

/*
 * A run's word has all that the usual run needs, so that the trace itself is seldom looked at. It
 * has no bit-fields, of which GCC makes slow code. From the bottom:
 *
 *    4 bits  how many addresses it has
 *    1       a flag
 *   20       the number of its trace, with the bits of RUN_TRACE_FLIP inverted
 *   13       RUN_MARK
 *    2       more flags
 *    8       its exit: twice its steps, plus 1 if it left by a side exit
 *   16       the ticks that it takes to issue
 *
 * Bits 6 to 37 are those by which data_caches.h knows a line. They are the same for all runs of a
 * trace, so that one entry there lets all of them pass. The mark keeps them far from where Linux
 * puts a program's memory. Without the inverted bits, the first traces would compete for entries
 * with the stack, and with the variables of a program that is linked at a fixed address.
 */
struct trace_run {
    uint64_t word;
};

enum { RUN_TRACE_SHIFT = 5, RUN_TRACE_BITS = 20, RUN_EXIT_SHIFT = 40, RUN_TICKS_SHIFT = 48 };
enum { RUN_TRACE_FLIP = 0xe000 };

#define RUN_MARK_MASK (UINT64_C(0x1fff) << 25)
#define RUN_MARK (UINT64_C(0x1069) << 25)

#define RUN_GOES_BACK (UINT64_C(1) << 4)   /* it branches to a lower address, as each loop must */
#define RUN_HAS_TARGET (UINT64_C(1) << 38) /* it ends with an indirect jump or call */
#define RUN_IS_SLOW (UINT64_C(1) << 39)    /* it has run_extra_work() */

static inline struct trace_run run_at(const uint64_t *word)
{
    return (struct trace_run){*word};
}

static inline unsigned run_exit(struct trace_run run)
{
    return (uint8_t)(run.word >> RUN_EXIT_SHIFT);
}

static inline uint32_t run_trace_index(struct trace_run run)
{
    return (run.word >> RUN_TRACE_SHIFT ^ RUN_TRACE_FLIP) % (1 << RUN_TRACE_BITS);
}

static inline unsigned run_ticks(struct trace_run run)
{
    return (unsigned)(run.word >> RUN_TICKS_SHIFT);
}

static inline unsigned run_address_count(struct trace_run run)
{
    return run.word % (MAX_RUN_ADDRESSES + 1);
}

static inline unsigned run_word_count(struct trace_run run)
{
    return 1 + run_address_count(run) + ((run.word & RUN_HAS_TARGET) != 0);
}

/* What pipeline_work() lacks for a run that takes long to issue, and has few words. */
static inline int64_t run_extra_work(struct trace_run run)
{
    return MAX((int)(run_ticks(run) / TICKS_PER_CYCLE) - 2 * (int)run_word_count(run), 0);
}

/* Whether a run of the trace's first `steps` steps logs a target. */
static inline bool run_has_target(const struct trace *trace, unsigned steps)
{
    enum flow flow = step_type(trace_last_step(trace))->flow;

    return steps == trace->step_count && (flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL);
}

static inline unsigned run_step_count(struct trace_run run)
{
    return run_exit(run) / 2U;
}

static inline const struct trace *run_trace(struct trace_run run)
{
    return &cache.traces[run_trace_index(run)];
}

/* What the first instruction that uses the trace's address number `index` does with it. */
static inline enum access trace_access(const struct trace *trace, unsigned index)
{
    return trace->accesses >> 2 * index & 3;
}

static inline uint64_t word_for_address(uint64_t address, bool is_written)
{
    return address ^ -(uint64_t)is_written;
}

/* A program can use no address that has the top bit. */
static inline uint64_t logged_address(uint64_t word)
{
    return word ^ (uint64_t)((int64_t)word >> 63);
}

/* One with a tag, or a wild one. Only the length of the run before it tells it from a run. */
static inline bool address_is_wide(uint64_t address)
{
    return address >> RUN_TICKS_SHIFT;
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
