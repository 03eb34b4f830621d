/* The counters of a plan as a program reads them from inside, in the kernel or in the simulator. */
#pragma once

#include "count/open_counters.h"
#include "sys/simulator.h"

/* The totals at one moment. */
struct snapshot {
    uint64_t quantities[SIM_QUANTITIES];
    struct reading readings[]; /* There is one for each counter of the plan. */
};

/* Which other tasks are counted with the target thread. */
enum target_extent {
    EXTENT_THREAD,
    EXTENT_LATER_THREADS, /* The threads that it starts later, and those that they start. */
    EXTENT_PROCESS,       /* Every thread of the calling process, present or future. */
    EXTENT_DESCENDANTS,   /* The threads and child processes that it starts later. */
};

/* What is counted. Zeroed, it is the calling thread alone. */
struct self_target {
    enum target_extent extent;
    pid_t tid;   /* Another thread, or 0 for the caller. */
    bool is_cpu; /* All that runs on `cpu` is counted, in place of a thread. */
    int cpu;
};

static inline bool target_is_caller(struct self_target target)
{
    return target.extent == EXTENT_THREAD && !target.tid && !target.is_cpu;
}

struct self_counters {
    struct open_counters counters;
    struct self_target target;

    /*
     * Before Linux 5.13, a counter that follows threads follows child processes too. The readings
     * are then absent once there has been a child.
     */
    bool follows_children_unasked;
    long child_faults; /* Those of the children that had been reaped at the opening. */

    /* On a CPU with several kinds of core, the clocks are read only when a group had to wait. */
    bool skips_clocks;
    int64_t known_wait;  /* The time for which no kind had counted, at the last read of them. */
    int64_t *clock_lead; /* For each clock's column, by how much it was ahead of its group then. */

    bool is_simulated;
    uint64_t moment;                /* Tells the simulator which other threads to include, or 0. */
    const uint64_t *program_counts; /* The caller sets this to the thread's simulated counts. */
};

/* Opens them disabled. A counter that the kernel refuses is no failure; its column has a reason. */
int self_counters_open(struct self_counters *self, struct machine *machine, const struct plan *plan,
                       struct self_target target, struct error *error);
void self_counters_start(struct self_counters *self);
void self_counters_stop(struct self_counters *self);

/* Returns NULL without memory. */
struct snapshot *self_counters_new_snapshot(struct self_counters *self);

void self_counters_take(struct self_counters *self, struct snapshot *snapshot);

/* The difference is not present unless the counter could be read both times. */
struct reading self_counters_between(const struct self_counters *self,
                                     const struct snapshot *before, const struct snapshot *after,
                                     size_t column);

/* Advances `snapshot` by all that the kernel counted between the other two. */
void self_counters_skip(const struct self_counters *self, struct snapshot *snapshot,
                        const struct snapshot *before, const struct snapshot *after);
