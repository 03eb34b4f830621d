/* A plan's counters on the calling thread, in the kernel or in the simulator. */
#pragma once

#include "count/open_counters.h"
#include "sys/simulator.h"

/* The totals at one moment. */
struct snapshot {
    uint64_t quantities[SIM_QUANTITIES];
    struct reading readings[]; /* for each counter of the plan */
};

struct meter {
    struct counting counting;
    bool is_simulated;
    uint64_t moment; /* in the simulator: from when on later threads are included, or 0 */
};

/* Disabled. A counter that the kernel refuses is no failure: the sheet holds its refusal. */
int meter_open(struct meter *meter, struct machine *machine, const struct plan *plan,
               bool includes_threads, struct error *error);
void meter_stop(struct meter *meter);

/* NULL without memory. */
struct snapshot *meter_new_snapshot(struct meter *meter);

void meter_take_natively(struct meter *meter, struct snapshot *snapshot);

static inline void meter_take(struct meter *meter, struct snapshot *snapshot)
{
    if (meter->is_simulated)
        simulator_ask(SIM_READ, (uintptr_t)snapshot->quantities, meter->moment);
    else
        meter_take_natively(meter, snapshot);
}

/* It is not present unless the counter could be read both times. */
struct reading meter_between(const struct meter *meter, const struct snapshot *before,
                             const struct snapshot *after, size_t column);

/* Moves `snapshot` on by all that was counted between the other two. */
void meter_skip(const struct meter *meter, struct snapshot *snapshot, const struct snapshot *before,
                const struct snapshot *after);
