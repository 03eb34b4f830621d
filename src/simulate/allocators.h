/* Knows malloc and its kin by their names, and finds them in a file for the simulator. */
#pragma once

#include "simulate/journal.h"
#include "simulate/range_server.h"

/* Returns which allocator a symbol names, as it stands in the file; or 0. */
enum sim_allocator allocator_of_symbol(const char *name);

/* Appends the entries of the file's allocators. Returns whether one is like malloc. */
bool allocators_add_ranges(struct arena *arena, struct binary *binary, sim_range_vec *ranges);

/* How much of a run's heap the simulator could follow. */
struct heap_coverage {
    struct reason reason;      /* Why it followed none, if so. */
    const char *approximation; /* Which part it missed, or NULL. */
};

struct heap_coverage allocators_coverage(struct arena *arena, struct journal journal,
                                         const struct range_server *server);
