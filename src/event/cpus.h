/* Which of the kinds of CPU in our tables this machine is. */
#pragma once

#include "event/resolve.h"

/* Loads libpfm4 for a kind that only it can recognise. */
bool cpu_is_here(struct machine *machine, const struct db_cpu *cpu);

/* The CPU that alone may be given this event's encoding, or NULL if any may. */
const struct db_cpu *cpu_of_event(const struct event_def *def);

/* Does this machine's driver let events collide? */
bool cpu_takes_turns(struct machine *machine);

/*
 * The encoding to open on its own CPU, with each field moved to where the driver wants it.
 * Returns NULL, or the reason why the driver cannot take it.
 */
const char *cpu_encode(struct machine *machine, const struct event_def *def,
                       struct encoding *encoding);
