#include "plan/plan.h"

#include <stdlib.h>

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

static int resolve_output(struct cook *cook, size_t position, struct output *output)
{
    const struct spec *spec = &cook->request->list.specs.items[position];

    *output = (struct output){
        .name = spec->whole.text, .user_group = spec->group, .modifiers = spec->group_modifiers};
    if (metric_at(cook->request, position)) {
        output->is_own_metric = true;
        output->def = (struct event_def){.name = spec->name.text, .family = "metric"};
        return 0;
    }

    int rc = event_resolve(cook->machine, spec, &output->def, cook->error);
    if (rc == -ENOENT && request_find_metric(cook->request, spec->name.text))
        error_hint(cook->error, "--metric both defines and reports it: leave it out of -e");
    return rc;
}

static bool is_hardware(const struct output *output)
{
    return output->def.encoding.type == PERF_TYPE_HARDWARE;
}

static bool is_uncountable(const struct output *output)
{
    return output->recipe.cause;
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
        OPERANDS_FOR (step, &output->recipe)
            if (name_equal(step->operand->def.family, "native") && step->operand->parts.count)
                return true;
    return false;
}

static int cook_output(struct cook *cook, const struct plan *plan, size_t position,
                       struct recipe *recipe)
{
    const struct metric *metric = metric_at(cook->request, position);

    return metric ? recipe_of_metric(cook, metric, recipe)
                  : recipe_of_event(cook, &plan->outputs.items[position].def, recipe);
}

static int cook_outputs(struct cook *cook, struct plan *plan)
{
    size_t count = plan->outputs.count;
    bool tries_simulator = cook->options->simulate >= SIMULATE_ALWAYS;
    int rc = 0;

    for (size_t i = 0; i < count && rc == 0; i++) {
        rc = cook_output(cook, plan, i, &plan->outputs.items[i].recipe);
        tries_simulator |= plan->outputs.items[i].recipe.cause != NULL;
    }
    if (rc < 0 || !tries_simulator)
        return rc;

    struct recipe *simulated = arena_array(cook->machine->arena, count, sizeof(*simulated));
    if (!simulated)
        return ERROR_NO_MEMORY(cook->error);
    cook->simulates = true;
    cook->steps = 0;
    for (size_t i = 0; i < count && rc == 0; i++)
        rc = cook_output(cook, plan, i, &simulated[i]);
    if (rc == 0)
        simulate_choose(cook, plan, simulated);
    return rc;
}

/* Where --passes asks for a native run too, that comes first. */
static void add_simulated_pass(struct plan *plan)
{
    bool has_native = false;

    VEC_FOR (counter, &plan->counters)
        *(source_is_simulator((*counter)->source) ? &plan->is_simulated : &has_native) = true;
    plan->passes += plan->is_simulated && has_native;
}

int plan_build(struct machine *machine, const struct request *request,
               const struct plan_options *options, struct plan *plan, struct error *error)
{
    struct cook cook = {.machine = machine, .request = request, .options = options, .error = error};
    struct arena *arena = machine->arena;

    *plan = (struct plan){0};

    int rc = model_parse(arena, options->cache_model, &plan->model, error);
    for (size_t i = 0; i < request->list.specs.count && rc == 0; i++) {
        struct output output;

        rc = resolve_output(&cook, i, &output);
        if (rc == 0 && !VEC_ADD(arena, &plan->outputs, output))
            rc = ERROR_NO_MEMORY(error);
    }
    needs_warn(arena, plan);
    if (rc == 0 && needs_check_modes(request, plan, error) < 0) {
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
        rc = cook_outputs(&cook, plan);
    if (rc == 0 && request->is_default)
        drop_outputs(plan, is_uncountable);
    if (rc == 0 && !arena->failed)
        groups_arrange(machine, options, plan);
    add_simulated_pass(plan);
    if (rc == 0 && getenv("LIBPFM_FORCE_PMU") && uses_libpfm(plan))
        VEC_ADD(arena, &plan->warnings,
                "LIBPFM_FORCE_PMU is set, so libpfm4's encodings may be those of another CPU");
    return arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
