/* Profiles events by the simulator's count for each instruction, and for each call path. */
#include "plan/simulate.h"
#include "result/profile_events.h"
#include "run/benchmarks.h"
#include "run/heap_reader.h"
#include "run/scripts.h"
#include "run/simulator_data.h"
#include "run/simulator_functions.h"
#include "run/simulator_paths.h"
#include "run/system_call_rows.h"

struct simulator_profile_collector {
    struct collector collector;
    struct recording *recording;
    term_vec *terms; /* Each event, as a weighted sum of the simulator's quantities. */
    struct simulation simulation;
    struct benchmark_run benchmarks;
    bool python_uses_malloc;
};

static bool is_of_heap(const struct recording *r, size_t event)
{
    return !(simulate_quantities_of(&r->plan->outputs.items[event].expression) & ~SIM_HEAP_BITS);
}

static struct sim_settings settings_for(const struct simulator_profile_collector *c)
{
    const struct recording *r = c->recording;
    struct sim_settings settings = {0};

    for (size_t i = 0; i < r->plan->outputs.count; i++)
        settings.options |= is_of_heap(r, i) ? SIM_HEAP_STACKS : SIM_BY_SITE;
    if (r->options->is_by_data)
        settings.options |= SIM_BY_DATA | SIM_FOLLOWS_HEAP | SIM_HEAP_STACKS;
    if (r->options->call_graph)
        settings.options |= SIM_CALL_GRAPH;
    if (r->options->call_graph && !is_of_heap(r, 0))
        simulation_ask_for_paths(&settings, c->terms);
    return settings;
}

static void take_reason(struct simulator_profile_collector *c)
{
    struct value *event = &c->recording->profile->event;

    event->reason = c->simulation.reason;
    if (!event->reason.cause && simulate_quantities(c->recording->plan) & SIM_HEAP_BITS)
        event->reason = c->simulation.heap.reason;
    if (!event->reason.cause)
        return;
    event->status = STATUS_UNAVAILABLE;
    /* They would read as zeros. */
    c->recording->profile->other_events.count = 0;
}

static int wrap(struct collector *collector, struct session *s, struct child_options *child,
                struct error *error)
{
    struct simulator_profile_collector *c = (struct simulator_profile_collector *)collector;
    struct sim_settings settings = settings_for(c);

    settings.turns = run_turns(s->options);
    if (s->options->names_scripts) {
        scripts_prepare_simulation(s->arena, c->recording->plan, child, &settings);
        /* The paths within a runtime are so many that they would crowd out the script's. */
        settings.options |= SIM_GENERATED_PATHS;
        if (simulate_quantities(c->recording->plan) & SIM_HEAP_BITS)
            scripts_show_objects(s->arena, child);
    }
    c->python_uses_malloc = scripts_python_uses_malloc(s->arena, child);

    c->benchmarks.framework = s->options->framework;

    int rc = benchmarks_open_simulation(&c->benchmarks, &c->simulation, s->arena,
                                        c->recording->plan, child, settings, error);
    s->wrapper = "the simulator";
    s->exec_errno = c->simulation.exec_errno;
    take_reason(c);
    return rc;
}

static int open_on(struct collector *collector, struct session *s, task_or_cpu_vec targets,
                   struct error *error)
{
    (void)targets;
    return simulation_serve(&((struct simulator_profile_collector *)collector)->simulation,
                            &s->runner->ranges, error);
}

static void add_event(struct simulator_profile_collector *c, struct heap_reader *heap, size_t index)
{
    struct recording *r = c->recording;
    struct value *event =
        index ? &r->profile->other_events.items[index - 1].event : &r->profile->event;

    simulator_mark_approximate(r->arena, &c->simulation, &r->plan->outputs.items[index], event);
    if (r->options->is_by_syscall)
        *(index ? &r->profile->other_events.items[index - 1].data : &r->profile->data) =
            system_call_rows(r->arena, c->simulation.journal, &c->terms[index]);
    if (index)
        stacks_begin_next_event(&r->stacks);
    if (is_of_heap(r, index))
        *(index ? &r->profile->other_events.items[index - 1].call_graph : &r->profile->call_graph) =
            CALLS_OF_ALLOCATIONS;
    if (is_of_heap(r, index))
        heap_reader_add_stacks(heap, &c->terms[index]);
    else if (!index && r->options->call_graph)
        simulator_add_paths(r, c->simulation.journal, c->terms);
    else
        simulator_add_instructions(r, c->simulation.journal, &c->terms[index]);
}

static void add_events(struct simulator_profile_collector *c)
{
    struct heap_reader heap = {.recording = c->recording};

    if (settings_for(c).options & SIM_HEAP_STACKS)
        heap_reader_open(&heap, c->recording, c->simulation.journal);
    if (simulate_quantities(c->recording->plan) & SIM_HEAP_BITS)
        heap_reader_add_history(&heap);
    for (size_t i = 0; i < c->recording->plan->outputs.count; i++)
        add_event(c, &heap, i);
    if (c->recording->options->is_by_data)
        simulator_read_touches(&heap, c->terms);
    heap_reader_close(&heap);
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct simulator_profile_collector *c = (struct simulator_profile_collector *)collector;
    int rc = simulation_collect(&c->simulation, s->arena, run, error);

    c->recording->journal = c->simulation.journal;
    if (rc < 0 || (rc = benchmarks_find(&c->benchmarks, &c->simulation, run, error)) < 0)
        return rc;
    take_reason(c);
    if (c->recording->profile->event.reason.cause)
        return 0;
    if (c->benchmarks.framework) {
        segments_erase_rest(&c->benchmarks.findings.segments, c->simulation.journal);
        VEC_ADD(s->arena, &run->notes, "Counted only in the timed loops of the benchmarks.");
    }

    const char *unseen =
        scripts_unseen_heap(range_server_runtime(&c->simulation.server), c->python_uses_malloc);
    if (unseen && simulate_quantities(c->recording->plan) & SIM_HEAP_BITS)
        VEC_ADD(s->arena, &run->notes, unseen);
    add_events(c);
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    struct simulator_profile_collector *c = (struct simulator_profile_collector *)collector;

    (void)s;
    simulation_close(&c->simulation);
    benchmarks_close(&c->benchmarks);
}

static int find_terms(struct recording *r, term_vec **terms, struct error *error)
{
    *terms = arena_array(r->arena, r->plan->outputs.count, sizeof(**terms));
    if (!*terms)
        return ERROR_NO_MEMORY(error);
    for (size_t i = 0; i < r->plan->outputs.count; i++) {
        const struct output *output = &r->plan->outputs.items[i];

        if (r->options->period || r->options->frequency || output_has_rate(output))
            return ERROR(
                error, EINVAL,
                "the simulator takes no samples, so -c and -F cannot go with it, nor period= "
                "and freq=");
        if (!linear_terms(r->arena, &output->expression, &(*terms)[i]))
            return ERROR(
                error, EINVAL,
                "%s is a ratio, which cannot be shared out among functions; record what it divides",
                profile_event_at(r->profile, i)->name);
    }
    if (r->options->is_by_syscall && !system_calls_have_share(*terms))
        return ERROR(error, EINVAL,
                     "--by syscall needs sim-syscalls, sim-cycles or sim-cycles-kernel first, and "
                     "not %s",
                     r->profile->event.name);
    if (r->options->is_by_data && !simulator_has_data_for(*terms))
        return ERROR(error, EINVAL,
                     "--by data needs a miss event first, such as cache-misses or "
                     "sim-cycles-memory; %s is none",
                     r->profile->event.name);
    return 0;
}

struct collector *simulator_profile_collector_new(struct recording *r, struct error *error)
{
    static const struct collector_calls calls = {
        .wrap = wrap, .open = open_on, .finish = finish, .close = close_all};
    struct simulator_profile_collector *c = ARENA_NEW(r->arena, struct simulator_profile_collector);

    if ((c ? find_terms(r, &c->terms, error) : ERROR_NO_MEMORY(error)) != 0)
        return NULL;
    c->collector.calls = &calls;
    c->recording = r;
    c->simulation.fd = -1;
    return &c->collector;
}
