/*
 * From paths to quantities. Translated code mostly just counts how often each path ran, and the
 * quantities are multiplied out when they are needed.
 */
#pragma once

#include "translator/cache/code_cache.h"

/* What translated code must add to struct thread when a path has run. */
struct increments {
    unsigned count;
    struct {
        uint32_t offset;
        int32_t amount;
    } items[SIM_QUANTITIES + 2];
};

/* For the side exit of `step`; or for the whole path, if that is the trace's step count. */
void count_plan(struct trace *trace, unsigned step, struct increments *increments);
/* From now on each thread's `counts` are always up to date, which costs time. Empties the cache. */
void count_keep_totals(uint64_t quantities);
/* Whether the elements of repeated string instructions make a difference. */
bool count_needs_repeats(void);

/* The rest is for the thread itself while it is in the cache, or for one that has engine_lock. */

/* Accounts for a thread that left by the side exit of `step` before that had a stub. */
void count_side_exit(struct thread *thread, const struct trace *trace, unsigned step);
/* Accounts for one that stopped before `step`, with or without having counted the whole path. */
void count_stopped(struct thread *thread, const struct trace *trace, unsigned step,
                   bool has_counted);
void count_step(struct thread *thread, const struct step *step, int64_t times);
/* Counts the elements of the repeated instruction that ends the trace, as far as it has got. */
void count_repeats(struct thread *thread, const struct trace *trace);
/* One event of a model. */
void count_event(struct thread *thread, const struct step *step, enum sim_quantity quantity);

/* Moves the thread's counters into its counts. */
void count_collect(struct thread *thread);
void count_collect_all(void);
/* Writes to the journal what the thread has counted since the last time. */
void count_write(struct thread *thread);
