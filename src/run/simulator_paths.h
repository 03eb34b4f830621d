/* From the simulator's counts for each instruction and each call path, to a profile's stacks. */
#pragma once

#include "run/profile_collector.h"
#include "simulate/launch.h"

/* `terms` is the event. */
void simulator_add_instructions(struct recording *recording, struct journal journal,
                                const term_vec *terms);
void simulator_add_paths(struct recording *recording, struct journal journal,
                         const term_vec *terms);
