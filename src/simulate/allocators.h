/* Knows malloc and its kin by their names, and finds them in a file for the simulator. */
#pragma once

#include "simulate/journal.h"
#include "simulate/range_server.h"

/* Tells whether the frame lies in an allocator, or in a function that only passes its call on. */
bool frame_is_in_allocator(struct frame frame);

/* Appends the entries of the file's allocators. Returns whether one is like malloc. */
bool allocators_add_ranges(struct arena *arena, struct binary *binary, sim_range_vec *ranges);

/* How much of a run's heap the simulator could follow. */
struct heap_coverage {
    struct reason reason;      /* Why it followed none, if so. */
    const char *approximation; /* Which part it missed, or NULL. */
};

struct heap_coverage allocators_coverage(struct arena *arena, struct journal journal,
                                         const struct range_server *server);
