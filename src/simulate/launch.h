/* Running a command in the simulator. */
#pragma once

#include "run/options.h"
#include "simulate/journal.h"

struct simulation {
    struct run_options options; /* to launch in place of the user's */
    int exec_errno;             /* that the command would meet; it must not be launched then */
    struct reason reason;       /* Why there are no counts, if so. */
    const char *warning;
    struct journal journal;
    int fd;
};

/* With `by_instruction`, the journal gets counts for each instruction, and none for threads. */
int simulation_open(struct simulation *simulation, struct arena *arena, const struct plan *plan,
                    const struct run_options *options, bool by_instruction, struct error *error);

/* After the run, whose wait status is given: fills in the journal, the refusal and the warning. */
int simulation_collect(struct simulation *simulation, struct arena *arena, int status,
                       struct error *error);
void simulation_close(struct simulation *simulation);
