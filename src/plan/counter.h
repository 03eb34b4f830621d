/* One thing that the kernel is asked to count, and the groups that it is opened in. */
#pragma once

#include "plan/uprobe.h"

/* Where a value comes from. A formula whose operands differ reports the latest in this list. */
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

/* The CPU modes that a count covers. SCOPE_NONE is for events that ignore modes, as clocks do. */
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
    bool is_narrowed; /* It leaves out kernel mode only because this user may not count that. */
    bool is_pinned, is_exclusive;
    bool is_weak;       /* Its group is taken apart if it does not fit. */
    const char *filter; /* A tracepoint's filter, or NULL. */
    bool needs_slots;   /* Intel's `slots` must lead its group. */

    /* For call:FUNCTION, one of these is set. New tasks must never inherit a uprobe. */
    const struct uprobe_site *uprobe;
    const struct call_target *call; /* What the simulator is to count. */

    const struct pmu *pmu; /* NULL for software events, and for a CPU with one kind of core. */
    bool is_spread;        /* It is opened on each CPU of `pmu`, even to follow a task. */

    size_t index; /* Its position among the plan's counters. */
    unsigned user_group;
    struct group *group;  /* NULL if the kernel does not count it. */
    struct reason reason; /* Why its group cannot be counted, if so. */
};
typedef VEC(struct counter *) counter_vec;

struct group {
    counter_vec members;
    unsigned pass;
    unsigned bundle; /* While passes are planned, groups with one number must share a pass. */
    unsigned turn;   /* If hwcount itself switches it on and off, its turn from 1; or else 0. */

    /*
     * A dummy event whose running time replaces the group's enabled time for scaling, or NULL. The
     * kernel's enabled time is wrong for a group that waits for its turn, covers one kind of core,
     * is pinned and stops for good, is read thread by thread, or is multiplexed as a child exits.
     */
    const struct counter *clock;
    bool is_own_clock; /* It takes no hardware counter, and so runs whenever it is enabled. */
    bool is_clock;     /* Its only member is the clock of other groups. */
};
typedef VEC(struct group *) group_vec;

/* A leader starts disabled, and every counter is read with its enabled and running times. */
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
