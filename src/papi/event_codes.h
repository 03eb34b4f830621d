/* PAPI's event codes. A preset's is fixed; any other name gets one when it is first seen. */
#pragma once

#include "count/self_counters.h"
#include "papi/library.h"

/* Returns the name, which lasts as long as the process, or NULL for a code that stands for none. */
const char *event_code_name(int code);

/* Returns the code of any name, without checking it; or PAPI_NULL without memory. */
int event_code_intern(const char *name);

/*
 * Returns the event as hwcount_open() takes it, in the domain unless its name gives a mode itself.
 */
const char *event_text(struct arena *arena, const char *name, int domain);

/* Opens a set of just this event, for the caller. Returns a PAPI code, with its detail. */
int event_open_alone(int code, int domain, struct hwcount_set **set);
