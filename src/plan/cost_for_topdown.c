#include "plan/cost_for_topdown.h"

#include "base/text.h"
#include "plan/probe.h"
#include "plan/topdown.h"
#include "sys/simulator.h"

static bool is_topdown_set(const struct db_set *set)
{
    return name_starts_with(db_string(set->name), "topdown");
}

static bool is_needed(const struct planner *planner, const struct plan *plan)
{
    enum simulate mode = planner->options->simulate;
    bool has_topdown = false;

    VEC_FOR (set, &plan->sets)
        has_topdown |= is_topdown_set(*set);
    if (!has_topdown || mode == SIMULATE_NEVER || !simulator_find(planner->machine->arena))
        return false;
    return !probe_has_pmu(planner->machine) ||
           (mode == SIMULATE_ALWAYS && !planner->options->in_passes);
}

static bool has_output(const struct plan *plan, const char *name)
{
    VEC_FOR (output, &plan->outputs)
        if (name_equal(output->name, name))
            return true;
    return false;
}

struct spec_list cost_for_topdown(const struct planner *planner, struct plan *plan)
{
    struct arena *arena = planner->machine->arena;
    struct spec_list missing = {0};
    struct request cost = {0};
    size_t outputs = 0, sets = 0;

    if (!is_needed(planner, plan) || request_add_sets(arena, &cost, "cost", planner->error) < 0 ||
        arena->failed)
        return missing;
    VEC_FOR (output, &plan->outputs)
        if (!output->spec->is_in_set || !output_is_topdown(output))
            plan->outputs.items[outputs++] = *output;
    plan->outputs.count = outputs;
    VEC_FOR (set, &plan->sets)
        if (!is_topdown_set(*set) && *set != cost.sets.items[0])
            plan->sets.items[sets++] = *set;
    plan->sets.count = sets;
    VEC_ADD(arena, &plan->sets, cost.sets.items[0]);
    VEC_FOR (spec, &cost.list.specs)
        if (!has_output(plan, spec->whole.text))
            VEC_ADD(arena, &missing.specs, *spec);
    return missing;
}
