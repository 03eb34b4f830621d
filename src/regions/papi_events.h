/* The events that a program with PAPI's regions is told to count, in the variable PAPI_EVENTS. */
#pragma once

#include "base/arena.h"

/* Returns each name, without PAPI's suffix =delta or =instant. */
string_vec papi_events_names(struct arena *arena);

/* Returns them as a list for request_add_events(), or NULL if there are none. */
const char *papi_events_from_environment(struct arena *arena);

/* Is the variable NONE, which turns the regions off? */
bool papi_events_are_none(void);
