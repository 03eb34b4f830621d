/* Starting a command in the simulator, and taking in the journal that it leaves. */
#pragma once

#include "process/child.h"
#include "simulate/journal.h"

struct simulation {
    int exec_errno; /* What the command's exec would fail with. It must not be started then. */
    struct reason reason; /* Why there are no counts, if so. */
    const char *warning;
    struct journal journal;
    int fd;
};

/*
 * Rewrites `child` so that it starts the simulator. With `by_instruction`, the journal gets counts
 * for each instruction, and none for threads.
 */
int simulation_open(struct simulation *simulation, struct arena *arena, const struct plan *plan,
                    struct child_options *child, bool by_instruction, struct error *error);

/* After the run, whose wait status is given: fills in the journal, the reason and the warning. */
int simulation_collect(struct simulation *simulation, struct arena *arena, int status,
                       struct error *error);
void simulation_close(struct simulation *simulation);
