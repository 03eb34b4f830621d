/*
 * Where a file's functions lie, which the engine asks hwcount when it first runs the file's code.
 */
#pragma once

#include "sys/sim_protocol.h"
#include "translator/base/runtime.h"

/* Asks unless it has done so before. Needs engine_lock or a tool's lock. */
void ranges_load(uint16_t module);

/* A runtime names a function just before it runs that, so each trace may bring new ranges. */
void ranges_begin_trace(uint16_t module);

/* The range that holds `pc`, or NULL. They load the module's ranges if those are missing. */
const struct sim_range *range_function(uint16_t module, uint64_t pc);
const struct sim_range *range_inside(uint16_t module, uint64_t pc);

/* All of the module's ranges for the heap. */
const struct sim_range *ranges_of_heap(uint16_t module, size_t *count);

/* The functions of call: events in a module, sorted by their entries. */
const struct sim_range *ranges_of_called(uint16_t module, size_t *count);
