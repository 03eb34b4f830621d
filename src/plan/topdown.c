#include "plan/topdown.h"

#include "plan/probe.h"

struct assignment {
    struct arena *arena;
    const struct plan *plan;
    VEC(counter_vec) groups; /* The distinct counters of each. */
};

static bool holds_equal(const counter_vec *counters, const struct counter *counter)
{
    VEC_FOR (each, counters)
        if (counter_equal(*each, counter))
            return true;
    return false;
}

static bool try_group(struct assignment *a, size_t index, const counter_vec *counters)
{
    counter_vec *group = &a->groups.items[index];
    size_t before = group->count;

    if (before && group->items[0]->pmu != counters->items[0]->pmu)
        return false;
    VEC_FOR (counter, counters)
        if (!holds_equal(group, *counter))
            VEC_ADD(a->arena, group, *counter);
    if (group->count > before && !probe_group(group->items, group->count)) {
        group->count = before;
        return false;
    }
    VEC_FOR (counter, counters)
        (*counter)->user_group = FIRST_TOPDOWN_GROUP + (unsigned)index;
    return true;
}

static void place(struct assignment *a, const counter_vec *counters)
{
    if (!counters->count)
        return;
    for (size_t i = 0; i < a->groups.count; i++)
        if (try_group(a, i, counters))
            return;
    if (VEC_ADD(a->arena, &a->groups, (counter_vec){0}) &&
        !try_group(a, a->groups.count - 1, counters))
        a->groups.count--;
}

/* Appends those of the output's counters on `core` that have no group yet. */
static void gather(struct arena *arena, const struct output *output, const struct pmu *core,
                   counter_vec *counters)
{
    if (!output_is_topdown(output) || output->spec->group || output->expression.reason.cause)
        return;
    VEC_FOR (event, &output->expression.operands)
        VEC_FOR (counter, &(*event)->parts)
            if ((*counter)->pmu == core && !(*counter)->user_group)
                VEC_ADD(arena, counters, *counter);
}

static void place_core(struct assignment *a, const struct pmu *core)
{
    counter_vec level_1 = {0};

    VEC_FOR (output, &a->plan->outputs)
        if (output_is_topdown(output) && output->def.builtin->parent == DB_NONE)
            gather(a->arena, output, core, &level_1);
    place(a, &level_1);
    VEC_FOR (output, &a->plan->outputs) {
        counter_vec own = {0};

        gather(a->arena, output, core, &own);
        place(a, &own);
    }
}

void topdown_assign_groups(struct machine *machine, struct plan *plan)
{
    struct assignment a = {.arena = machine->arena, .plan = plan};
    bool has_nodes = false;

    VEC_FOR (output, &plan->outputs)
        has_nodes |= output_is_topdown(output);
    if (!has_nodes)
        return;
    if (!pmu_is_hybrid(machine)) {
        place_core(&a, NULL);
        return;
    }
    VEC_FOR (core, pmu_cores(machine))
        place_core(&a, *core);
}
