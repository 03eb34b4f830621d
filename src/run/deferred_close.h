/* Closes counters without making the user wait. */
#pragma once

#include "count/open_counters.h"

/*
 * The last close of a tracepoint takes the kernel some 70 ms. A process left behind for that long
 * does it after hwcount has exited.
 */
void close_deferred(struct open_counters *counters);
