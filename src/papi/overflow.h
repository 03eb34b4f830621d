/* PAPI's overflow handlers, and its histograms of the addresses at which an event overflows. */
#pragma once

#include "papi/handles.h"

/* Arms the overflow actions of `config` on new counters. Returns a PAPI code. */
int overflow_arm(struct event_set *set, const struct set_config *config,
                 struct hwcount_set *counters);
