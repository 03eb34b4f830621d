/* What lasts from one run to the next. */
#pragma once

#include "count/open_counters.h"
#include "process/input.h"
#include "process/spawner.h"
#include "simulate/range_server.h"

struct runner {
    struct machine *machine;
    struct signals signals;
    struct spawner spawner;
    struct input_source input;
    struct range_cache ranges;
    bool is_repeated; /* More than one run may follow, and each needs the same input. */

    /* Events that count nothing, and are open only so that no run's own are the first or last. */
    struct plan idle_plan;
    struct open_counters idle;
};

/* `arguments` are hwcount's own. From here on, the signals that would end it stay blocked. */
int runner_open(struct runner *runner, struct machine *machine, char **arguments,
                struct error *error);

/*
 * Gets ready for many runs of a plan. The kernel patches its code on every CPU at the first open
 * and the last close of a software event or tracepoint, so this keeps an idle one of each open.
 */
void runner_keep_events_open(struct runner *runner, const struct plan *plan);

/* Returns whether hwcount should die of SIGINT once it has reported, as a shell's loop expects. */
bool runner_close(struct runner *runner);
