/* Makes the rows of --by data from a journal's touches. */
#pragma once

#include "run/heap_reader.h"

/* Needs the binaries, so it comes before profile_symbolize(). `terms` has a list for each event. */
void simulator_read_touches(struct heap_reader *heap, const term_vec *terms);

/* Tells whether each of an event's terms is a miss that has an address. */
bool simulator_has_data_for(const term_vec *terms);
