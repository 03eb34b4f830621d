/*
 * The exact counts, and the place where every tool leaves its results.
 *
 * Translated code mostly just counts how often each trace ran to its end, and how often it left by
 * each side exit. The quantities are multiplied out from that when they are needed.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool counts_tool;

/* What translated code must add to struct thread when a trace has run. */
struct increments {
    unsigned count;
    struct {
        uint32_t offset;
        int32_t amount;
    } items[2 * SIM_QUANTITIES + 3];
};

/*
 * Whether a turn can end when `step` goes on to `target`: in a loop, or in what may be a recursion.
 * It also can after an indirect jump or call.
 */
static inline bool step_checks_limit(const struct step *step, uint64_t target)
{
    enum { SIZE_OF_FUNCTION = 1024 };
    enum flow flow = step_type(step)->flow;

    return probes.ends_turns && target <= step->pc &&
           (flow == FLOW_CONDITIONAL || flow == FLOW_JUMP ||
            (flow == FLOW_CALL && step->pc - target < SIZE_OF_FUNCTION));
}

/* For a run that leaves by the side exit of `step`; or a whole run, if that is the step count. The
 * last is to the thread's work, if that is counted. */
void count_plan(struct trace *trace, unsigned step, struct increments *increments);
/* What one run through these steps adds to the thread's `cost`. */
int64_t count_cost_of(const struct step *steps, unsigned count);
/* From now on each thread's counts are always up to date, which costs time. Empties the cache. */
void count_keep_totals(uint64_t quantities);

/* From now on, what threads do outside the functions of --inside goes to their `outside`. Empties
 * the cache. */
void count_outside_too(void);

/* The thread calls these as it goes to translated code, and before it clears `is_in_cache`. */
static inline void count_enter_cache(struct thread *thread)
{
    thread->tools.counted_work = thread->turn.work;
}
void count_leave_cache(struct thread *thread);

/* These three are for the thread itself while it is in the cache, or under engine_lock. */

/* Accounts for a thread that left by the side exit of `step` before that had a stub. */
void count_side_exit(struct thread *thread, const struct trace *trace, unsigned step);
/* Accounts for one that stopped before `step`, with or without having counted a whole run. */
void count_stopped(struct thread *thread, const struct trace *trace, unsigned step,
                   bool has_counted);
void count_step(struct thread *thread, const struct step *step, int64_t times);

/* Events of a model. Only a `read_log` hook may call it. */
void count_events(struct thread *thread, const struct step *step, enum sim_quantity quantity,
                  int64_t amount);
/* The same, where the model tells the sites itself. */
void count_without_site(struct thread *thread, const struct step *step, enum sim_quantity quantity,
                        int64_t amount);
/* Any amount, from any other hook that the thread itself calls. */
void count_amount(struct thread *thread, const struct step *step, enum sim_quantity quantity,
                  int64_t amount);
