/* Recognises this machine's CPU among the kinds that the event tables know. */
#pragma once

#include "event/definition.h"

/*
 * Returns the model of core that a PMU counts for, or NULL if the tables do not know it. `core`
 * may be NULL on a machine that has one kind of core, or no PMU.
 */
const struct db_cpu *cpu_of_core(struct machine *machine, const struct pmu *core);

/* Is that core one of `cpus`, a set of db_cpus by position? */
bool cpu_is_among(struct machine *machine, const struct pmu *core, uint64_t cpus);

/* Returns the only CPU that may be given this event's encoding, or NULL if any may. */
const struct db_cpu *cpu_of_event(const struct event_def *def);

/* Does this machine's driver let events collide, so that they must take turns? */
bool cpu_takes_turns(struct machine *machine);

/*
 * Gives the encoding to open on the event's own CPU, with each field moved to where the driver
 * wants it. Returns a reason if the driver has no place for one.
 */
struct reason cpu_encode(struct machine *machine, const struct event_def *def,
                         struct encoding *encoding);

static inline uint64_t cpu_bit(const struct db_cpu *cpu)
{
    return UINT64_C(1) << (cpu - db_cpus);
}
