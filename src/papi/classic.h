/* PAPI 5's counters, which need no event set. Each thread has its own. */
#pragma once

#include <hwcount.h>

/* Opens and starts a set in user mode, which is PAPI's default domain. Returns a PAPI code. */
int classic_start(struct hwcount_set **set, const int *codes, int count);
