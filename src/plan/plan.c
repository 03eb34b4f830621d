#include "plan/plan.h"

#include <stdlib.h>

#include "plan/choose.h"
#include "plan/event_constraints.h"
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

static int add_output(struct planner *planner, const struct spec *spec, const struct metric *metric,
                      struct plan *plan)
{
    struct output output = {.name = spec->whole.text,
                            .def = {.name = spec->name.text, .family = "metric"},
                            .is_own_metric = metric != NULL,
                            .spec = spec,
                            .metric = metric,
                            .user_group = spec->group,
                            .modifiers = spec->group_modifiers};

    if (plan->outputs.count == MAX_EVENTS)
        return ERROR(planner->error, E2BIG, "too many events: the limit is %d", MAX_EVENTS);

    int rc = metric ? 0 : event_resolve(planner->machine, spec, &output.def, planner->error);
    if (rc == -ENOENT && request_find_metric(planner->request, spec->name.text))
        error_hint(planner->error, "--metric both defines and reports it: leave it out of -e");
    if (rc == 0 && !VEC_ADD(planner->machine->arena, &plan->outputs, output))
        return ERROR_NO_MEMORY(planner->error);
    return rc;
}

static int add_outputs(struct planner *planner, const struct spec_list *list, struct plan *plan)
{
    int rc = 0;

    for (size_t i = 0; i < list->specs.count && rc == 0; i++)
        rc = add_output(planner, &list->specs.items[i], NULL, plan);
    return rc;
}

/* Adds an output for each event of the request, for each match of a pattern, and for -d. */
static int resolve_request(struct planner *planner, struct plan *plan)
{
    const struct request *request = planner->request;
    struct spec_list details = {0};
    int rc = 0;

    for (size_t i = 0; i < request->list.specs.count && rc == 0; i++) {
        const struct spec *spec = &request->list.specs.items[i];
        struct spec_list matches = {0};

        event_expand_pattern(planner->machine, spec, &matches);
        if (!matches.specs.count)
            rc = add_output(planner, spec, metric_at(request, i), plan);
        else if (planner->options->is_in_library)
            rc = ERROR_AT(planner->error, spec->whole,
                          "a set has one value for each name, so it takes no patterns");
        else
            rc = add_outputs(planner, &matches, plan);
    }
    if (rc == 0 && request->detail)
        rc = request_list_details(planner->machine->arena, request, &details, planner->error);
    return rc < 0 ? rc : add_outputs(planner, &details, plan);
}

static bool is_hardware(const struct output *output)
{
    return type_is_generic(output->def.encoding.type);
}

static bool is_optional_and_uncountable(const struct output *output)
{
    return output->spec->is_optional && output->expression.reason.cause;
}

static bool is_uncountable(const struct output *output)
{
    return output->expression.reason.cause;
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

static void drop_details(struct arena *arena, struct plan *plan)
{
    size_t before = plan->outputs.count;

    drop_outputs(plan, is_optional_and_uncountable);
    if (plan->outputs.count < before)
        VEC_ADD(arena, &plan->notes,
                arena_printf(arena,
                             "%zu of the events that -d adds cannot be counted here; 'hwcount list "
                             "--family generic' says why.",
                             before - plan->outputs.count));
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

static int plan_output(struct planner *planner, const struct plan *plan, size_t position,
                       struct expression *expression)
{
    const struct metric *metric = plan->outputs.items[position].metric;

    return metric ? expression_of_metric(planner, metric, expression)
                  : expression_of_event(planner, &plan->outputs.items[position].def, expression);
}

static int plan_outputs(struct planner *planner, struct plan *plan)
{
    size_t count = plan->outputs.count;
    bool tries_simulator = planner->options->simulate >= SIMULATE_ALWAYS;
    int rc = 0;

    for (size_t i = 0; i < count && rc == 0; i++) {
        rc = plan_output(planner, plan, i, &plan->outputs.items[i].expression);
        tries_simulator |= plan->outputs.items[i].expression.reason.cause != NULL;
    }
    if (rc < 0 || !tries_simulator)
        return rc;

    struct expression *simulated = arena_array(planner->machine->arena, count, sizeof(*simulated));
    if (!simulated)
        return ERROR_NO_MEMORY(planner->error);
    planner->simulates = true;
    planner->terms = 0;
    for (size_t i = 0; i < count && rc == 0; i++)
        rc = plan_output(planner, plan, i, &simulated[i]);
    if (rc == 0)
        simulate_choose(planner, plan, simulated);
    return rc;
}

/* Where --passes asks for a native run too, that comes first. */
static void add_simulated_pass(struct plan *plan)
{
    bool has_native = false;

    VEC_FOR (counter, &plan->counters) {
        if (source_is_simulator((*counter)->source))
            plan->is_simulated = true;
        else
            has_native = true;
    }
    plan->passes += plan->is_simulated && has_native;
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

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *asked, struct plan *plan, struct error *error)
{
    struct plan_options settled = *asked;
    const struct plan_options *options = &settled;
    struct planner planner = {
        .machine = machine, .request = request, .options = options, .error = error};
    struct arena *arena = machine->arena;

    *plan = (struct plan){.is_by_thread = options->by_thread, .simulator = options->simulator};

    int rc = simulate_settle_mode(&settled, error);
    if (rc == 0)
        rc = model_parse(arena, options->simulator.cache_model, &plan->model, error);
    if (rc == 0)
        rc = resolve_request(&planner, plan);
    constraints_warn(arena, plan);
    if (rc == 0 && constraints_check_modes(plan, error) < 0) {
        rc = options->explains ? 0 : -EINVAL;
        VEC_ADD(arena, &plan->warnings, arena_printf(arena, "%s", error->message));
    }
    /* Finding out why there is no PMU would slow every default run. */
    if (rc == 0 && request->is_default && options->simulate < SIMULATE_ALWAYS && !probe_cycles()) {
        drop_outputs(plan, is_hardware);
        VEC_ADD(arena, &plan->notes,
                "No hardware counters here: --simulate counts instructions and branches; 'hwcount "
                "doctor' says more.");
    }
    if (rc == 0)
        rc = plan_outputs(&planner, plan);
    if (rc == 0 && request->sets.count)
        drop_foreign_nodes(machine, plan);
    if (rc == 0 && request->is_default)
        drop_outputs(plan, is_uncountable);
    if (rc == 0 && request->detail)
        drop_details(arena, plan);
    if (rc == 0 && !arena->failed)
        groups_arrange(machine, options, plan);
    add_simulated_pass(plan);
    plan->notice = notice_of(arena, plan, options->simulate);
    if (rc == 0 && getenv("LIBPFM_FORCE_PMU") && uses_libpfm(plan))
        VEC_ADD(arena, &plan->warnings,
                "LIBPFM_FORCE_PMU is set, so libpfm4's encodings may be those of another CPU");
    return arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
