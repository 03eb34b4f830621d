/* What a system call costs in sim-cycles, and what it does to the process's pages. */
#pragma once

#include "translator/base/system_call.h"
#include "translator/tools/cycles/costs.h"

/* The part of a call's cost that is known before it is made. */
int64_t kernel_flat_cycles(const struct system_call *call);
/* These two are for a call that has succeeded: the rest of its cost, and what it did to pages. */
int64_t kernel_further_cycles(const struct system_call *call);
void kernel_follow_call(const struct system_call *call, struct costs *costs);
