/* One event as this machine and this user can count it. */
#pragma once

#include "plan/counter.h"
#include "plan/simulator_options.h"

struct plan_options {
    enum purpose purpose;
    enum simulate simulate;
    struct simulator_options simulator;
    struct simulator_obstacle obstacle;
    struct uprobe_finder uprobes; /* Zeroed if there is no command to look into. */
    bool simulates_only_if_asked; /* SIMULATE_AUTO then means SIMULATE_NEVER. */
    bool is_in_library;           /* A program counts itself, in the simulator if it runs there. */
    bool has_rusage; /* The counts cover what wait4() reports: the whole of a launched command. */
    bool in_passes;
    bool by_thread;  /* Each thread of a launched command reports its own counts. */
    bool probes_all; /* Nothing will be run, so even software events are opened to try them. */
    bool explains;   /* The plan is only shown, so events that cannot be mixed are no error. */
};

struct planned_event {
    struct event_def def;
    counter_vec parts; /* The counters to sum, one for each PMU. A refused event has none. */
    struct reason reason;
    /* Set if a kind of core lacks it: what to say if the program runs there. */
    struct reason missing;
    bool is_of_one_core; /* The user named it for one kind of core. */
    const char *note;    /* How the count differs from what was asked for, or NULL. */
};

/*
 * Fills in the rest from event->def. For an event of the default set, getrusage() stands in
 * wherever perf_event_open is refused altogether.
 */
void planned_event_for_kernel(struct machine *machine, const struct plan_options *options,
                              bool is_default, struct planned_event *event);

/* Is it a figure of getrusage() that no counter gives, such as max-rss? `builtin` may be NULL. */
static inline bool event_is_resource(const struct db_event *builtin)
{
    return builtin && builtin->usage && !db_layout_of(builtin);
}

/* Fills in the rest from event->def, for one of the simulator's quantities. */
void planned_event_for_simulator(struct machine *machine, const struct plan_options *options,
                                 struct planned_event *event);
