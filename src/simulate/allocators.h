/* Knows malloc and its kin by their names, and finds them in a file for the simulator. */
#pragma once

#include "simulate/range_table.h"

/* Tells whether the frame lies in an allocator, or in a function that only passes its call on. */
bool frame_is_in_allocator(struct frame frame);

/* Appends the entries of the file's allocators. Returns whether one is like malloc. */
bool allocators_add_ranges(struct arena *arena, struct binary *binary, sim_range_vec *ranges);
