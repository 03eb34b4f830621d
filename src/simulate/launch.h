/* Starting a command in the simulator, and taking in the journal that it leaves. */
#pragma once

#include "base/stability.h"
#include "plan/linear.h"
#include "process/child.h"
#include "result/run_info.h"
#include "simulate/heap_coverage.h"
#include "simulate/journal.h"
#include "simulate/range_server.h"

struct simulation {
    int exec_errno; /* What the command's exec would fail with. It must not be started then. */
    struct reason reason;    /* Why there are no counts, if so. */
    bool may_lose_processes; /* Those that are killed, or live on, have written all that matters. */
    const struct plan *plan;
    struct sim_journal *header;   /* Shared with the simulator. */
    struct sim_settings settings; /* A copy, which the program cannot overwrite. */
    struct journal journal;       /* A copy of the records, once the run is over. */
    int fd;
    struct range_server server;
    struct timespec began, ended; /* By the wall clock. */
    const char *approximation;    /* Why the counts of --inside are approximate, or NULL. */
    struct heap_coverage heap;
    uint64_t inlined_calls; /* The quantities of the call: events that are approximate. */
};

/* Asks for a count for each call path, of the event that `terms` add up to. */
void simulation_ask_for_paths(struct sim_settings *settings, const term_vec *terms);

/*
 * Rewrites `child` so that it starts the simulator. `settings` has what the plan does not tell:
 * further options, the turns, and the weights.
 */
int simulation_open(struct simulation *simulation, struct arena *arena, const struct plan *plan,
                    struct child_options *child, enum stability stability,
                    struct sim_settings settings, struct error *error);

/* Once the child is started: answers its questions, if the settings give it any. */
int simulation_serve(struct simulation *simulation, struct range_cache *cache, struct error *error);

/*
 * After the run: fills in the journal and the reason, and tells `run` of the engine. It fails if a
 * function of --inside never ran, or if one of a call: event was not found.
 */
int simulation_collect(struct simulation *simulation, struct arena *arena, struct run_info *run,
                       struct error *error);
void simulation_close(struct simulation *simulation);

/* Returns an event's amount, from one count for each of the simulator's quantities. */
int64_t simulation_weigh(const term_vec *terms, const uint64_t *counts);
