/* What a journal says of each system call. It needs SIM_BY_SITE. */
#pragma once

#include "result/result.h"
#include "simulate/segments.h"

/* Sums the calls over all processes, or over one benchmark if there are `segments`. The names last
 * as long as the arena. */
system_call_count_vec journal_system_calls(struct arena *arena, struct journal journal,
                                           const struct segments *segments, size_t benchmark);
