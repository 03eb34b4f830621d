#include "plan/plan.h"

#include <stdlib.h>

#include "plan/choose.h"
#include "plan/event_constraints.h"
#include "plan/groups.h"
#include "plan/probe.h"
#include "plan/simulate.h"

static const struct metric *metric_at(const struct request *request, size_t position)
{
    VEC_FOR (metric, &request->metrics)
        if (metric->position == position)
            return metric;
    return NULL;
}

static int resolve_output(struct planner *planner, size_t position, struct output *output)
{
    const struct spec *spec = &planner->request->list.specs.items[position];

    *output = (struct output){
        .name = spec->whole.text, .user_group = spec->group, .modifiers = spec->group_modifiers};
    if (metric_at(planner->request, position)) {
        output->is_own_metric = true;
        output->def = (struct event_def){.name = spec->name.text, .family = "metric"};
        return 0;
    }

    int rc = event_resolve(planner->machine, spec, &output->def, planner->error);
    if (rc == -ENOENT && request_find_metric(planner->request, spec->name.text))
        error_hint(planner->error, "--metric both defines and reports it: leave it out of -e");
    return rc;
}

static bool is_hardware(const struct output *output)
{
    return output->def.encoding.type == PERF_TYPE_HARDWARE;
}

static bool is_uncountable(const struct output *output)
{
    return output->expression.reason.cause;
}

/* If that would leave none, all stay, to say why. */
static void drop_outputs(struct plan *plan, bool (*is_dropped)(const struct output *))
{
    size_t kept = 0;

    VEC_FOR (output, &plan->outputs)
        if (!is_dropped(output))
            plan->outputs.items[kept++] = *output;
    if (kept)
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
    const struct metric *metric = metric_at(planner->request, position);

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
static void add_simulated_pass(struct plan *plan, enum simulate simulate)
{
    bool has_native = false;

    VEC_FOR (counter, &plan->counters) {
        if (source_is_simulator((*counter)->source))
            plan->is_simulated = true;
        else
            has_native = true;
    }
    plan->passes += plan->is_simulated && has_native;
    if (plan->is_simulated && simulate == SIMULATE_AUTO)
        plan->notice = "no counter here can count these events, so the command is simulated";
}

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *asked, struct plan *plan, struct error *error)
{
    struct plan_options settled = *asked;
    const struct plan_options *options = &settled;
    struct planner planner = {
        .machine = machine, .request = request, .options = options, .error = error};
    struct arena *arena = machine->arena;

    *plan = (struct plan){.simulator = options->simulator};

    int rc = simulate_settle_mode(&settled, error);
    if (rc == 0)
        rc = model_parse(arena, options->simulator.cache_model, &plan->model, error);
    for (size_t i = 0; i < request->list.specs.count && rc == 0; i++) {
        struct output output;

        rc = resolve_output(&planner, i, &output);
        if (rc == 0 && !VEC_ADD(arena, &plan->outputs, output))
            rc = ERROR_NO_MEMORY(error);
    }
    constraints_warn(arena, plan);
    if (rc == 0 && constraints_check_modes(request, plan, error) < 0) {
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
    if (rc == 0 && request->is_default)
        drop_outputs(plan, is_uncountable);
    if (rc == 0 && !arena->failed)
        groups_arrange(machine, options, plan);
    add_simulated_pass(plan, options->simulate);
    if (rc == 0 && getenv("LIBPFM_FORCE_PMU") && uses_libpfm(plan))
        VEC_ADD(arena, &plan->warnings,
                "LIBPFM_FORCE_PMU is set, so libpfm4's encodings may be those of another CPU");
    return arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
