#include "plan/build.h"

#include <stdlib.h>

#include "event/resolve.h"
#include "event/vendor_metrics.h"
#include "plan/choose.h"
#include "plan/cost_for_topdown.h"
#include "plan/event_constraints.h"
#include "plan/expand.h"
#include "plan/groups.h"
#include "plan/probe.h"
#include "plan/simulate.h"
#include "plan/topdown.h"

static const struct metric *metric_at(const struct request *request, size_t position)
{
    VEC_FOR (metric, &request->metrics)
        if (metric->position == position)
            return metric;
    return NULL;
}

static int add_vendor_set(struct planner *planner, const struct spec *set, struct plan *plan);

static int add_output(struct planner *planner, const struct spec *spec, const struct metric *metric,
                      struct plan *plan)
{
    struct output output = {.name = spec->whole.text,
                            .def = {.name = spec->name.text, .family = "metric"},
                            .spec = spec,
                            .metric = metric};

    if (plan->outputs.count == MAX_EVENTS)
        return ERROR(planner->error, E2BIG, "too many events: the limit is %d", MAX_EVENTS);

    int rc = metric ? 0 : event_resolve(planner->machine, spec, &output.def, planner->error);
    if (rc == -ENOTUNIQ && !planner->options->is_in_library)
        return add_vendor_set(planner, spec, plan);
    if (rc == -ENOENT && request_find_metric(planner->request, spec->name.text))
        error_hint(planner->error, "--metric both defines and reports it: leave it out of -e");
    VEC_ADD(planner->machine->arena, &plan->outputs, output);
    return rc;
}

static int add_outputs(struct planner *planner, const struct spec_list *list, struct plan *plan)
{
    VEC_FOR (spec, &list->specs) {
        int rc = add_output(planner, spec, NULL, plan);

        if (rc < 0)
            return rc;
    }
    return 0;
}

/* Sets overlap, and a row that is already there would only repeat. */
static int add_vendor_set(struct planner *planner, const struct spec *set, struct plan *plan)
{
    struct spec_list members = {0};
    int rc = vendor_expand_set(planner->machine, set, &members, planner->error);

    if (rc < 0)
        return rc;
    VEC_FOR (member, &members.specs) {
        bool is_new = true;

        VEC_FOR (output, &plan->outputs)
            is_new &= !name_equal(output->name, member->whole.text);
        if ((is_new || member->tree_level) && (rc = add_output(planner, member, NULL, plan)) < 0)
            return rc;
    }
    return 0;
}

/* Adds an output for each event of the request, for each match of a pattern, and for -d. */
static int resolve_request(struct planner *planner, struct plan *plan)
{
    const struct request *request = planner->request;
    struct spec_list details = request_details(planner->machine->arena, request);

    for (size_t i = 0; i < request->list.specs.count; i++) {
        const struct spec *spec = &request->list.specs.items[i];
        struct spec_list matches = {0};
        int rc;

        event_expand_pattern(planner->machine, spec, &matches);
        if (spec->is_vendor_set)
            rc = add_vendor_set(planner, spec, plan);
        else if (!matches.specs.count)
            rc = add_output(planner, spec, metric_at(request, i), plan);
        else if (planner->options->is_in_library)
            rc = ERROR_AT(planner->error, spec->whole,
                          "a set has one value for each name, so it takes no patterns");
        else
            rc = add_outputs(planner, &matches, plan);
        if (rc < 0)
            return rc;
    }
    VEC_FOR (set, &request->sets)
        VEC_ADD(planner->machine->arena, &plan->sets, *set);

    struct spec_list cost = cost_for_topdown(planner, plan);
    int rc = add_outputs(planner, &cost, plan);
    return rc < 0 ? rc : add_outputs(planner, &details, plan);
}

static bool is_default_hardware(const struct output *output)
{
    return !output->spec->is_detail && type_is_generic(output->def.encoding.type);
}

static bool is_uncountable_default(const struct output *output)
{
    return !output->spec->is_detail && output->expression.reason.cause;
}

static bool is_uncountable_detail(const struct output *output)
{
    return output->spec->is_detail && output->expression.reason.cause;
}

/* Drops the outputs that match. If all do, they stay, to report why. */
static void drop_outputs(struct plan *plan, bool (*is_dropped)(const struct output *))
{
    size_t kept = 0;

    VEC_FOR (output, &plan->outputs)
        if (!is_dropped(output))
            plan->outputs.items[kept++] = *output;
    if (kept)
        plan->outputs.count = kept;
}

/* Most CPUs lack a few of the events of -d. If none can be counted, they all stay, to say why. */
static void drop_details(struct arena *arena, struct plan *plan)
{
    const char *dropped = NULL;
    bool has_countable = false;

    VEC_FOR (output, &plan->outputs) {
        if (is_uncountable_detail(output))
            dropped = arena_join(arena, dropped, ", ", output->name);
        else
            has_countable |= output->spec->is_detail;
    }
    if (!dropped || !has_countable)
        return;
    drop_outputs(plan, is_uncountable_detail);
    VEC_ADD(arena, &plan->notes,
            arena_printf(arena, "Of the events that -d adds, these cannot be counted here: %s.",
                         dropped));
}

/*
 * A set lists the top-down nodes of all CPUs. Those that this CPU lacks are dropped. If it has
 * none, the four that most CPUs have stay, to report why.
 */
static void drop_foreign_nodes(struct machine *machine, struct plan *plan)
{
    bool has_any = false;
    size_t kept = 0;

    VEC_FOR (output, &plan->outputs)
        has_any |= output_is_topdown(output) && formula_exists_here(machine, &output->def);
    VEC_FOR (output, &plan->outputs) {
        bool is_kept =
            !output->spec->is_in_set || !output_is_topdown(output) ||
            (has_any ? formula_exists_here(machine, &output->def) : output->def.builtin->is_common);

        if (is_kept)
            plan->outputs.items[kept++] = *output;
    }
    plan->outputs.count = kept;
}

static bool uses_libpfm(const struct plan *plan)
{
    VEC_FOR (output, &plan->outputs)
        VEC_FOR (operand, &output->expression.operands)
            if (name_equal((*operand)->def.family, "native") && (*operand)->parts.count)
                return true;
    return false;
}

static int express(struct planner *planner, const struct output *output,
                   struct expression *expression)
{
    planner->is_in_braces = output->spec->group;
    return output->metric ? expression_of_metric(planner, output->metric, expression)
                          : expression_of_event(planner, &output->def, expression);
}

/* Gives each output its expression, for the kernel or else for the simulator. */
static int express_outputs(struct planner *planner, struct plan *plan)
{
    size_t count = plan->outputs.count;
    bool tries_simulator = planner->options->simulate >= SIMULATE_ALWAYS;
    int rc;

    VEC_FOR (output, &plan->outputs) {
        if ((rc = express(planner, output, &output->expression)) < 0)
            return rc;
        tries_simulator |= output->expression.reason.cause != NULL;
    }
    if (!tries_simulator)
        return 0;

    struct expression *simulated = arena_array(planner->machine->arena, count, sizeof(*simulated));
    if (!simulated)
        return ERROR_NO_MEMORY(planner->error);
    planner->simulates = true;
    planner->terms = 0;
    for (size_t i = 0; i < count; i++)
        if ((rc = express(planner, &plan->outputs.items[i], &simulated[i])) < 0)
            return rc;
    simulate_choose(planner, plan, simulated);
    return 0;
}

/* Returns what the user should know before a simulated run, which is slow, starts; or NULL. */
static const char *notice_of(struct arena *arena, const struct plan *plan, enum simulate simulate)
{
    enum { MAX_NAMED = 6 };
    const char *notice = NULL;
    const char *names = NULL;
    size_t missing = 0;

    if (!plan->is_simulated)
        return NULL;
    if (simulate == SIMULATE_AUTO)
        notice = "no counter here can count these events, so the command is simulated";
    VEC_FOR (output, &plan->outputs)
        if (output->expression.reason.cause && missing++ < MAX_NAMED)
            names = arena_join(arena, names, ", ", output->name);
    if (!missing || !notice)
        return notice;
    return arena_printf(arena, "%s; even so, %s%s cannot be had", notice, names,
                        missing > MAX_NAMED ? " and more" : "");
}

static const char *default_profile_event(struct arena *arena, const struct plan_options *options,
                                         struct plan *plan)
{
    if (options->simulate == SIMULATE_ALWAYS)
        return "instructions";
    if (options->purpose == PURPOSE_OFF_CPU_PROFILE)
        return "cpu-clock";
    if (probe_samples_cycles())
        return "cycles";
    VEC_ADD(arena, &plan->notes, "Cycles cannot be sampled here, so the event is cpu-clock.");
    return "cpu-clock";
}

static int choose_outputs(struct planner *planner, struct plan *plan)
{
    const struct request *request = planner->request;
    struct arena *arena = planner->machine->arena;
    int rc = resolve_request(planner, plan);

    if (rc < 0)
        return rc;
    /* A program may build its set one event at a time, and name the companion later. */
    constraints_check_needs(planner->machine,
                            !planner->options->explains && !planner->options->is_in_library, plan);
    if ((rc = constraints_check_modes(plan, planner->error)) < 0) {
        if (!planner->options->explains)
            return rc;
        VEC_ADD(arena, &plan->warnings, arena_keep(arena, planner->error->message));
    }
    /* Finding out why there is no PMU would slow every default run. */
    if (request->is_default && planner->options->simulate < SIMULATE_ALWAYS && !probe_cycles()) {
        drop_outputs(plan, is_default_hardware);
        VEC_ADD(arena, &plan->notes,
                "No hardware counters here: --simulate counts instructions and branches; 'hwcount "
                "doctor' says more.");
    }
    if ((rc = express_outputs(planner, plan)) < 0)
        return rc;
    if (request->sets.count)
        drop_foreign_nodes(planner->machine, plan);
    if (request->is_default)
        drop_outputs(plan, is_uncountable_default);
    if (request->detail && !planner->options->explains)
        drop_details(arena, plan);
    return 0;
}

static bool is_counted(const struct plan *plan, const struct expression *expression)
{
    VEC_FOR (event, &expression->operands)
        VEC_FOR (part, &(*event)->parts)
            if ((*part)->index >= plan->counters.count ||
                plan->counters.items[(*part)->index] != *part)
                return false;
    return !expression->reason.cause;
}

/* A threshold is not worth a counter, so it is kept only if the outputs count all of its events. */
static int add_thresholds(struct planner *planner, struct plan *plan)
{
    bool has_tree = false;

    planner->simulates = planner->is_in_braces = false;
    VEC_FOR (output, &plan->outputs) {
        if (!output->def.vendor.threshold || output->expression.reason.cause)
            continue;

        struct expression *threshold = ARENA_NEW(planner->machine->arena, struct expression);
        if (!threshold || expression_of_vendor_formula(planner, &output->def,
                                                       output->def.vendor.threshold, threshold) < 0)
            return ERROR_NO_MEMORY(planner->error);
        output->threshold = is_counted(plan, threshold) ? threshold : NULL;
        has_tree |= output->spec->tree_level > 0;
    }
    if (has_tree && plan->is_multiplexed)
        VEC_ADD(planner->machine->arena, &plan->notes,
                "The tree has more events than the CPU has counters, so its shares are estimates. "
                "--passes runs the command as often as it takes to count them all.");
    return 0;
}

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *asked, struct plan *plan, struct error *error)
{
    struct plan_options options = *asked;
    struct request of_profile = {0};
    struct planner planner = {
        .machine = machine, .request = request, .options = &options, .error = error};
    struct arena *arena = machine->arena;
    int rc;

    *plan = (struct plan){.is_by_thread = options.by_thread, .simulator = options.simulator};
    if ((rc = simulate_settle_mode(&options, error)) < 0 ||
        (rc = model_parse(arena, options.simulator.cache_model, &plan->model, error)) < 0)
        return rc;
    if (request->is_default && purpose_is_profile(options.purpose)) {
        planner.request = &of_profile;
        rc = request_add_events(arena, &of_profile, default_profile_event(arena, &options, plan),
                                error);
    }
    if (rc < 0 || (rc = choose_outputs(&planner, plan)) < 0 || arena->failed)
        return arena->failed ? ERROR_NO_MEMORY(error) : rc;
    groups_arrange(machine, &options, plan);
    if ((rc = add_thresholds(&planner, plan)) < 0)
        return rc;
    simulate_add_pass(arena, plan);
    plan->notice = notice_of(arena, plan, options.simulate);
    if (getenv("LIBPFM_FORCE_PMU") && uses_libpfm(plan))
        VEC_ADD(arena, &plan->warnings,
                "LIBPFM_FORCE_PMU is set, so libpfm4's encodings may be those of another CPU");
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

int plan_events(struct machine *machine, const char *list, const struct plan_options *options,
                struct plan *plan, struct error *error)
{
    struct request request = {0};
    int rc = request_add_events(machine->arena, &request, list, error);

    return rc < 0 ? rc : plan_build(machine, &request, options, plan, error);
}
