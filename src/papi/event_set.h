/* Adds events to a set and removes them. Its counters are opened anew at each change. */
#pragma once

#include "papi/handles.h"

/* Opens the counters for `config`. If that fails, the set stays as it was. Returns a PAPI code. */
int event_set_configure(struct event_set *set, const struct set_config *config);
