/* One thing that the kernel is asked to count, and the groups that it is opened in. */
#pragma once

#include "event/definition.h"

/* A formula has the last of its operands' sources. */
enum source {
    SOURCE_NONE,
    SOURCE_RUSAGE,
    SOURCE_SOFTWARE,
    SOURCE_HARDWARE,
    SOURCE_SIMULATED,
    SOURCE_MODELLED
};

static inline bool source_is_simulator(enum source source)
{
    return source >= SOURCE_SIMULATED;
}

/* A set of modes. SCOPE_NONE is for what no choice of mode affects, such as a clock. */
enum scope { SCOPE_NONE, SCOPE_USER, SCOPE_KERNEL, SCOPE_ALL };

struct exclusions {
    bool user, kernel, hypervisor, guest, host, idle;
};

struct exclusions exclusions_of(struct modifiers asked);

struct counter {
    const char *name;
    const struct db_event *builtin;
    struct encoding encoding;
    struct exclusions excludes;
    enum source source;
    enum scope scope;
    bool is_narrowed; /* to user mode, for lack of privilege */
    bool is_pinned, is_exclusive;
    bool is_weak;       /* Its group is taken apart if it does not fit. */
    const char *filter; /* A tracepoint's filter, or NULL. */
    bool needs_slots;   /* Intel's `slots` must lead its group. */

    const struct pmu *pmu; /* NULL for software, and for the cores where all are of one kind */
    bool is_spread;        /* opened once for each CPU of `pmu`, also to follow a task */

    size_t index; /* in the plan */
    unsigned user_group;
    struct group *group;  /* NULL when nothing is opened */
    struct reason reason; /* Why its group cannot be counted, if so. */
};
typedef VEC(struct counter *) counter_vec;

struct group {
    counter_vec members;
    unsigned pass;
    unsigned bundle; /* While passes are planned, groups with one number must share a pass. */
    unsigned turn;   /* from 1, for a group that hwcount itself switches on and off */

    /*
     * A group's enabled time is no base for scaling if it waits for its turn, covers one kind of
     * core, stops for good as a pinned one does, or is read thread by thread, where the kernel
     * gives one thread another's enabled time. Nor is it if the group is multiplexed: the kernel
     * loses the last of it when a child exits between turns. The time that this counter ran is.
     */
    const struct counter *clock;
    bool is_own_clock; /* it takes no hardware counter, and so runs whenever it is enabled */
    bool is_clock;     /* Its only member is the clock of other groups. */
};
typedef VEC(struct group *) group_vec;

/* Disabled, and read with both times. */
struct perf_event_attr counter_attr(const struct counter *counter, bool is_leader);

/* Gives an open descriptor the counter's filter, if any. Returns 0 or a negative errno. */
int counter_apply_filter(const struct counter *counter, int fd);

/* Would both give the same count? */
bool counter_equal(const struct counter *a, const struct counter *b);

/* These two go by the encoding alone, and mean something only on a PMU that publishes `slots`. */
bool counter_is_slots(const struct counter *counter);
bool counter_has_topdown_code(const struct counter *counter);

/* Returns the `slots` counter that a top-down metric needs as its leader. */
struct counter counter_slots_for(const struct counter *metric);

static inline bool counter_is_cpu_wide(const struct counter *counter)
{
    return counter->pmu && counter->pmu->is_cpu_wide;
}

/* Does it count on just one kind of core, of several? */
static inline bool counter_is_hybrid(const struct counter *counter)
{
    return counter->pmu && counter->pmu->is_core;
}
