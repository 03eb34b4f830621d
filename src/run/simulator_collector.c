/* Counts a pass by running the command in the simulator. */
#include <unistd.h>

#include "plan/simulate.h"
#include "process/environment.h"
#include "run/benchmarks.h"
#include "run/count_collector.h"
#include "run/inside_rows.h"
#include "run/own_functions.h"
#include "run/script_functions.h"
#include "run/scripts.h"
#include "run/session.h"
#include "run/simulator_breakdown.h"
#include "run/simulator_functions.h"

struct simulator_collector {
    struct count_collector base;
    struct simulation simulation;
    struct benchmark_run benchmarks;
    bool keeps_functions;
    function_sum_vec functions;
    path_sum_vec own_functions;
    row_vec inside_rows;
    path_sum_vec script_functions;
    int script_output;  /* The one that is shared out among a script's functions, or -1. */
    int own_output;     /* The same for the user's own functions in a compiled program. */
    char **environment; /* hwcount's own, while it is set aside. */
};

/*
 * elfutils downloads debug data from the servers that a variable names. Unsetting that would change
 * the environment of later runs, so another one stands in while symbols are read.
 */
static void hide_debug_servers(struct simulator_collector *c, struct arena *arena)
{
    static const char *removed[] = {"DEBUGINFOD_URLS"};
    char **without = environment_apply(arena, &(string_vec){removed, 1, 0}, false);

    c->environment = environ;
    environ = without;
}

static void restore_environment(struct simulator_collector *c)
{
    if (c->environment)
        environ = c->environment;
    c->environment = NULL;
}

/* A sample says too little of any part of a run. */
static bool samples_time(const struct run_options *options, const struct plan *plan)
{
    return !options->times_in_full && !options->keeps_functions && !options->has_regions &&
           !options->framework && !options->per_thread && !plan->simulator.inside.count &&
           simulate_needs_only_total_time(plan);
}

static int wrap(struct collector *collector, struct session *s, struct child_options *child,
                struct error *error)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;
    struct sim_settings settings = {.options = s->options->keeps_functions ? SIM_BY_SITE : 0,
                                    .turns = run_turns(s->options)};

    c->keeps_functions = s->options->keeps_functions;
    c->script_output = -1;
    c->benchmarks.framework = s->options->framework;
    settings.options |= s->options->is_as_first_version ? SIM_INSIDE_ALONE | SIM_PRIVATE_LINES
                                                        : inside_rows_options(c->base.plan);
    settings.options |= samples_time(s->options, c->base.plan) ? SIM_SAMPLES_TIME : 0;
    if (s->options->names_scripts)
        scripts_prepare_simulation(s->arena, c->base.plan, child, &settings);
    if (c->keeps_functions &&
        (s->options->names_scripts ||
         (!s->options->framework && scripts_python_writes_map(s->arena, child))))
        c->script_output = script_functions_prepare(s->arena, c->base.plan, &settings);
    c->own_output = -1;
    if (c->keeps_functions && c->script_output < 0)
        c->own_output = own_functions_prepare(s->arena, c->base.plan, &settings);

    int rc = benchmarks_open_simulation(&c->benchmarks, &c->simulation, s->arena, c->base.plan,
                                        child, settings, error);
    s->wrapper = "the simulator";
    s->exec_errno = c->simulation.exec_errno;
    return rc;
}

static void refuse_pass(struct simulator_collector *c)
{
    reading_table_refuse(&c->base.readings, c->base.plan, c->base.pass, c->base.pass,
                         c->simulation.reason);
}

static void refuse_heap_events(struct simulator_collector *c)
{
    VEC_FOR (counter, &c->base.plan->counters)
        if (source_is_simulator((*counter)->source) &&
            SIM_BIT((*counter)->encoding.config) & SIM_HEAP_BITS)
            c->base.readings.reasons[(*counter)->index] = c->simulation.heap.reason;
}

static int open_on(struct collector *collector, struct session *s, task_or_cpu_vec targets,
                   struct error *error)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;

    if (!reading_table_create(s->arena, c->base.plan, targets, &c->base.readings))
        return ERROR_NO_MEMORY(error);
    if (c->simulation.reason.cause)
        refuse_pass(c);
    if (c->base.plan->simulator.inside.count || c->simulation.server.heap_options ||
        c->simulation.server.called.count || c->benchmarks.framework || c->keeps_functions)
        hide_debug_servers(c, s->arena);
    return simulation_serve(&c->simulation, &s->runner->ranges, error);
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;
    struct simulation *simulation = &c->simulation;
    int rc = simulation_collect(simulation, s->arena, run, error);

    if (rc < 0 || (rc = benchmarks_find(&c->benchmarks, simulation, run, error)) < 0)
        return rc;
    if (simulation->heap.reason.cause && !simulation->reason.cause)
        refuse_heap_events(c);
    if (simulation->reason.cause)
        refuse_pass(c);
    else if (!journal_fill(s->arena, simulation->journal, c->base.plan, s->options->per_thread,
                           &c->base.readings))
        return ERROR_NO_MEMORY(error);
    if (!simulation->reason.cause)
        c->inside_rows = inside_rows(s->arena, simulation, run);
    /* The functions are named now, as a build tool's binaries go when the collector is closed. */
    if (c->keeps_functions && !simulation->reason.cause) {
        const struct segments *segments = benchmarks_segments(&c->benchmarks);

        restore_environment(c);
        hide_debug_servers(c, s->arena);
        c->functions = simulator_sum_functions(s->arena, simulation, segments);
        if (c->script_output >= 0)
            c->script_functions = script_functions_sum(s->arena, simulation, segments, run);
        if (c->own_output >= 0)
            c->own_functions = own_functions_sum(s->arena, simulation, segments);
    }
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;

    if (s->options->names_scripts)
        scripts_remove_maps(c->simulation.journal, c->simulation.began);
    simulation_close(&c->simulation);
    benchmarks_close(&c->benchmarks);
    restore_environment(c);
}

static int add_to_values(struct count_collector *collector, struct arena *arena,
                         struct counts *counts)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;
    value_vec *totals = &counts->values;

    benchmarks_evaluate(&c->benchmarks, c->base.plan, counts);
    VEC_FOR (row, &c->inside_rows)
        counts->has_regions = VEC_ADD(arena, &counts->regions, *row);
    for (size_t i = 0; i < totals->count; i++)
        simulator_mark_approximate(arena, &c->simulation, &c->base.plan->outputs.items[i],
                                   &totals->items[i]);
    if (c->keeps_functions && !c->simulation.reason.cause) {
        hide_debug_servers(c, arena);
        simulator_add_functions(arena, &c->simulation, c->functions, counts);
        if (c->script_output >= 0)
            script_functions_replace(arena, c->script_functions, (size_t)c->script_output, counts);
        if (c->own_output >= 0)
            own_functions_add(arena, c->own_functions, (size_t)c->own_output, counts);
        if (!c->script_functions.count)
            benchmarks_name_functions(&c->benchmarks, simulator_estimate_in(c->base.plan), counts);
        simulator_add_breakdown(arena, &c->simulation, benchmarks_segments(&c->benchmarks), counts);
        restore_environment(c);
    }
    return arena->failed ? -ENOMEM : 0;
}

struct count_collector *simulator_collector_new(struct arena *arena, const struct plan *plan,
                                                unsigned pass)
{
    static const struct collector_calls calls = {
        .wrap = wrap, .open = open_on, .finish = finish, .close = close_all};
    struct simulator_collector *c = ARENA_NEW(arena, struct simulator_collector);

    if (!c)
        return NULL;
    *c = (struct simulator_collector){
        .base = {{&calls}, plan, pass, .add_to_values = add_to_values}, .simulation.fd = -1};
    return &c->base;
}
