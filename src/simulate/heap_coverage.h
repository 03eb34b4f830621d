/* How much of a run's heap the simulator could follow. */
#pragma once

#include "simulate/journal.h"
#include "simulate/range_server.h"

struct heap_coverage {
    struct reason reason;      /* Why it followed none, if so. */
    const char *approximation; /* Which part it missed, or NULL. */
};

struct heap_coverage heap_coverage_of(struct arena *arena, struct journal journal,
                                      const struct range_server *server);
