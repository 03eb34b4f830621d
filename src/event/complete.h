/* What a shell offers for an event list that is being typed. */
#pragma once

#include "sys/machine.h"

/* Each is the whole of `typed`, with its last name or mask finished. */
string_vec complete_events(struct machine *machine, const char *typed);
