/* A plan's counters on the calling thread, in the kernel or in the simulator. */
#pragma once

#include "count/open_counters.h"
#include "sys/simulator.h"

/* The totals at one moment. */
struct snapshot {
    uint64_t quantities[SIM_QUANTITIES];
    struct reading readings[]; /* for each counter of the plan */
};

struct self_counters {
    struct open_counters counters;
    bool is_simulated;
    uint64_t moment; /* in the simulator: from when on later threads are included, or 0 */
};

/* Disabled. A counter that the kernel refuses is no failure: the sheet holds its refusal. */
int self_counters_open(struct self_counters *self, struct machine *machine, const struct plan *plan,
                       bool includes_threads, struct error *error);
void self_counters_stop(struct self_counters *self);

/* NULL without memory. */
struct snapshot *self_counters_new_snapshot(struct self_counters *self);

void self_counters_take_natively(struct self_counters *self, struct snapshot *snapshot);

static inline void self_counters_take(struct self_counters *self, struct snapshot *snapshot)
{
    if (self->is_simulated)
        simulator_ask(SIM_READ, (uintptr_t)snapshot->quantities, self->moment);
    else
        self_counters_take_natively(self, snapshot);
}

/* It is not present unless the counter could be read both times. */
struct reading self_counters_between(const struct self_counters *self,
                                     const struct snapshot *before, const struct snapshot *after,
                                     size_t column);

/* Moves `snapshot` on by all that was counted between the other two. */
void self_counters_skip(const struct self_counters *self, struct snapshot *snapshot,
                        const struct snapshot *before, const struct snapshot *after);
