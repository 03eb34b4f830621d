/* One event as this machine and this user can count it. */
#pragma once

#include "plan/counter.h"
#include "plan/simulator_options.h"

struct plan_options {
    enum simulate simulate;
    struct simulator_options simulator;
    struct simulator_obstacle obstacle;
    bool simulates_only_if_asked; /* SIMULATE_AUTO then means SIMULATE_NEVER. */
    bool is_in_library;
    bool has_rusage; /* the counts cover just what wait4() does: a whole command, launched */
    bool in_passes;
    bool by_thread;  /* each thread of a launched command reports its own counts */
    bool probes_all; /* nothing will be run, so open even what is sure to work */
    bool explains;   /* choose this CPU's formulas even without a PMU, and take any known names */
};

struct planned_event {
    struct event_def def;
    counter_vec parts; /* summed: one for each kind of core. None if it is refused */
    struct reason reason;
    const char *note; /* where it is counted otherwise than asked */
};

/*
 * Fills in the rest from operand->def. With `may_use_rusage`, getrusage() stands in where perf is
 * closed altogether.
 */
void planned_event_for_kernel(struct machine *machine, const struct plan_options *options,
                              bool may_use_rusage, struct planned_event *operand);

/* The same for one of the simulator's quantities. */
void planned_event_for_simulator(struct machine *machine, struct planned_event *operand);
