/* What lasts from one run to the next. */
#pragma once

#include "count/open_counters.h"
#include "process/input.h"
#include "process/signals.h"

struct runner {
    struct machine *machine;
    struct signals signals;
    struct input_source input;
    bool is_repeated; /* More than one run may follow, and each needs the same input. */
    struct plan idle_plan;
    struct open_counters idle;
};

/* `arguments` are hwcount's own. From here on, the signals that end a run stay blocked. */
int runner_open(struct runner *runner, struct machine *machine, char **arguments,
                struct error *error);

/*
 * The kernel patches its code on every CPU at the first open and the last close of a software
 * event or tracepoint. This keeps an idle one of each open, so that many runs pay only once.
 */
void runner_keep_events_open(struct runner *runner, const struct plan *plan);

/* A note for a result of several launches, if their input cannot be rewound; else NULL. */
const char *runner_input_note(const struct runner *runner);

void runner_close(struct runner *runner);
