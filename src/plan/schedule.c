/* Decides when each group counts: in which pass or turn, and against which clock. */
#include <stdlib.h>

#include "event/cpus.h"
#include "plan/arranger.h"
#include "plan/probe.h"
#include "plan/topdown.h"

static int reach_of(const struct counter *counter)
{
    return counter->builtin && counter->builtin->reach ? counter->builtin->reach : UINT8_MAX;
}

/* Drivers that do not know an event's limits hand out counters in order. */
static int by_reach(const void *a, const void *b)
{
    const struct counter *x = *(struct counter *const *)a;
    const struct counter *y = *(struct counter *const *)b;

    return reach_of(x) != reach_of(y) ? reach_of(x) - reach_of(y) : (int)x->index - (int)y->index;
}

static int by_size(const void *a, const void *b)
{
    const counter_vec *x = &(*(struct group *const *)a)->members;
    const counter_vec *y = &(*(struct group *const *)b)->members;

    if (x->count != y->count || !x->count)
        return (int)y->count - (int)x->count;
    return by_reach(x->items, y->items);
}

static void join_bundles(struct arranger *a, unsigned into, unsigned from)
{
    VEC_FOR (group, &a->groups)
        if ((*group)->bundle == from)
            (*group)->bundle = into;
}

/*
 * A program spends other shares of each run on each kind of core, so the parts of one sum must come
 * from the same pass. A top-down node needs no such care: each kind's fraction stands alone.
 */
static void bundle_kinds_of_core(struct arranger *a, const struct output *output)
{
    const struct group *first = NULL;

    if (output->expression.reason.cause || output_is_topdown(output))
        return;
    VEC_FOR (event, &output->expression.operands) {
        VEC_FOR (part, &(*event)->parts) {
            if (!counter_is_hybrid(*part) || !(*part)->group)
                continue;
            if (!first)
                first = (*part)->group;
            join_bundles(a, first->bundle, (*part)->group->bundle);
        }
    }
}

/* Returns the group that holds the counters of the same PMU in that pass, or NULL. */
static struct group *rival_in(const group_vec *placed, const struct group *group, unsigned pass)
{
    VEC_FOR (other, placed)
        if ((*other)->pass == pass && groups_share_pmu(*other, group))
            return *other;
    return NULL;
}

static bool bundle_fits(struct arranger *a, const group_vec *placed, unsigned bundle, unsigned pass)
{
    VEC_FOR (group, &a->groups) {
        struct group *rival = (*group)->bundle == bundle ? rival_in(placed, *group, pass) : NULL;

        if (rival && !groups_fit_together(a, rival, *group))
            return false;
    }
    return true;
}

/* Puts the bundle in the first pass that has room for it, and returns that pass. */
static unsigned place_bundle(struct arranger *a, group_vec *placed, unsigned bundle)
{
    unsigned pass = 0;

    while (!bundle_fits(a, placed, bundle, pass))
        pass++;
    VEC_FOR (group, &a->groups) {
        if ((*group)->bundle != bundle)
            continue;

        struct group *rival = rival_in(placed, *group, pass);
        (*group)->bundle = 0;
        (*group)->pass = pass;
        if (group_first_hardware(*group) && !(rival && groups_try_merge(a, rival, *group)))
            VEC_ADD(a->arena, placed, *group);
    }
    return pass;
}

/* Packs the groups into passes by first fit, the largest first. Returns the number of passes. */
static unsigned pack(struct arranger *a)
{
    group_vec placed = {0};
    unsigned passes = 1;
    unsigned bundles = 0;

    if (a->groups.count)
        qsort(a->groups.items, a->groups.count, sizeof(struct group *), by_size);
    VEC_FOR (group, &a->groups) {
        (*group)->bundle = ++bundles;
        VEC_FOR (member, &(*group)->members)
            (*member)->is_pinned = false;
    }
    VEC_FOR (output, &a->plan->outputs)
        bundle_kinds_of_core(a, output);
    VEC_FOR (group, &a->groups) {
        unsigned pass = (*group)->bundle ? place_bundle(a, &placed, (*group)->bundle) : 0;

        if (pass >= passes)
            passes = pass + 1;
    }
    return passes;
}

/*
 * Returns the counter that runs whenever a task does in that pass: on one kind of core, or on any.
 */
static struct counter *clock_for(struct arranger *a, const struct pmu *kind, unsigned pass)
{
    VEC_FOR (clock, &a->clocks)
        if ((*clock)->pmu == kind && (*clock)->group->pass == pass)
            return *clock;

    struct counter *clock = ARENA_NEW(a->arena, struct counter);
    struct group *group = ARENA_NEW(a->arena, struct group);
    if (!clock || !group || !VEC_ADD(a->arena, &a->clocks, clock))
        return NULL;
    *group = (struct group){.pass = pass, .is_clock = true};
    VEC_ADD(a->arena, &group->members, clock);
    *clock = (struct counter){
        .name = "a clock",
        .encoding = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY},
        .excludes = {.kernel = true, .hypervisor = true},
        .source = SOURCE_SOFTWARE,
        .pmu = kind,
        .is_spread = kind != NULL,
        .group = group,
    };
    return clock;
}

static void move_slots_first(struct group *group)
{
    struct counter **members = group->members.items;

    for (size_t i = 1; i < group->members.count; i++) {
        struct counter *slots = members[i];

        if (!counter_is_slots(slots))
            continue;
        slots->is_pinned = members[0]->is_pinned;
        slots->is_exclusive = members[0]->is_exclusive;
        members[i] = members[0];
        members[0] = slots;
    }
}

/* Each kind gets a clock, so that a value can tell how much of the run it covers. */
static void add_core_clocks(struct arranger *a)
{
    bool has_hybrid = false;

    VEC_FOR (clock, &a->clocks)
        has_hybrid |= (*clock)->pmu != NULL;
    for (unsigned pass = 0; has_hybrid && pass < a->plan->passes; pass++) {
        VEC_FOR (core, pmu_cores(a->machine)) {
            struct counter *clock = clock_for(a, *core, pass);

            if (clock)
                VEC_ADD(a->arena, &a->plan->core_clocks, clock);
        }
    }
}

/* Asking the kernel takes time, and so is left out for as few events as any PMU can hold. */
static bool overfills(struct arranger *a, const struct pmu *kind)
{
    enum { MIN_PMU_COUNTERS = 4 };
    counter_vec all = {0};

    VEC_FOR (counter, &a->plan->counters)
        if ((*counter)->source == SOURCE_HARDWARE && (*counter)->pmu == kind && (*counter)->group)
            VEC_ADD(a->arena, &all, *counter);
    return all.count > MIN_PMU_COUNTERS && !probe_group(all.items, all.count);
}

static bool will_multiplex(struct arranger *a)
{
    if (a->options->in_passes || a->options->is_in_library)
        return false;
    VEC_FOR (counter, &a->plan->counters) {
        if (!counter_is_hybrid(*counter))
            continue;
        VEC_FOR (core, pmu_cores(a->machine))
            if (overfills(a, *core))
                return true;
        return false;
    }
    return overfills(a, NULL);
}

static void finish_group(struct arranger *a, struct group *group, bool takes_turns)
{
    const struct counter *hardware = group_first_hardware(group);

    move_slots_first(group);

    const struct counter *leader = group->members.items[0];
    if (takes_turns) {
        qsort(group->members.items, group->members.count, sizeof(struct counter *), by_reach);
        if (a->plan->turns > 1 && hardware && !hardware->pmu)
            group->turn = group->pass + 1;
        if (a->plan->passes == 1)
            group->pass = 0;
    }
    if (counter_is_hybrid(leader))
        group->clock = clock_for(a, leader->pmu, group->pass);
    else if (!hardware)
        group->is_own_clock = true;
    else if (group->turn ||
             ((leader->is_pinned || a->options->by_thread || a->plan->is_multiplexed) &&
              !counter_is_cpu_wide(leader)))
        group->clock = clock_for(a, NULL, group->pass);
    VEC_ADD(a->arena, &a->plan->groups, group);
}

static bool uses_cores(const struct plan *plan)
{
    VEC_FOR (counter, &plan->counters)
        if ((*counter)->source == SOURCE_HARDWARE && !(*counter)->pmu)
            return true;
    return false;
}

/* Each group takes a system call to read, so a program that reads its own wants few. */
static void merge_software(struct arranger *a)
{
    enum { MAX_MEMBERS = 512 };
    struct group *all = NULL;

    VEC_FOR (group, &a->groups) {
        if (!(*group)->members.count || group_first_hardware(*group))
            continue;
        if (all && all->members.count + (*group)->members.count <= MAX_MEMBERS)
            groups_move_members(a, all, *group);
        else
            all = *group;
    }
}

static void merge_hardware(struct arranger *a)
{
    VEC_FOR (group, &a->groups)
        for (struct group **bin = a->groups.items; bin < group; bin++)
            groups_try_merge(a, *bin, *group);
}

void schedule_groups(struct arranger *a)
{
    struct plan *plan = a->plan;
    bool takes_turns = uses_cores(plan) && cpu_takes_turns(a->machine);

    plan->passes = plan->turns = 1;
    if (a->options->is_in_library) {
        merge_software(a);
        merge_hardware(a);
    }
    if (a->options->in_passes)
        plan->passes = pack(a);
    else if (takes_turns)
        plan->turns = pack(a);
    plan->is_multiplexed = !takes_turns && will_multiplex(a);
    VEC_FOR (group, &a->groups)
        if ((*group)->members.count)
            finish_group(a, *group, takes_turns);
    if (!a->options->is_in_library)
        add_core_clocks(a);
    VEC_FOR (clock, &a->clocks) {
        (*clock)->index = plan->counters.count;
        VEC_ADD(a->arena, &plan->counters, *clock);
        VEC_ADD(a->arena, &plan->groups, (*clock)->group);
    }
}
