#include "plan/groups.h"

#include <stdlib.h>

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/event_constraints.h"
#include "plan/probe.h"

struct arranger {
    struct machine *machine;
    struct arena *arena;
    const struct plan_options *options;
    struct plan *plan;
    group_vec groups; /* one that was merged into another, or refused, stays here empty */
    counter_vec clocks;
};

/* The PMU whose counters the group takes, as its first hardware member tells; or NULL. */
static const struct counter *first_hardware(const struct group *group)
{
    VEC_FOR (member, &group->members)
        if ((*member)->source == SOURCE_HARDWARE)
            return *member;
    return NULL;
}

static bool share_pmu(const struct group *a, const struct group *b)
{
    const struct counter *x = first_hardware(a);
    const struct counter *y = first_hardware(b);

    return x && y && x->pmu == y->pmu && x->is_spread == y->is_spread;
}

/* A user's group is divided only where the kernel demands it: by kind of core, and by scope. */
static const struct pmu *division_of(const struct counter *counter)
{
    return counter_is_hybrid(counter) || counter_is_cpu_wide(counter) ? counter->pmu : NULL;
}

static struct group *group_for(struct arranger *a, const struct counter *counter)
{
    for (size_t i = a->groups.count; counter->user_group && i-- > 0;) {
        const struct counter *leader = a->groups.items[i]->members.items[0];

        if (leader->user_group == counter->user_group &&
            division_of(leader) == division_of(counter))
            return a->groups.items[i];
    }

    struct group *group = ARENA_NEW(a->arena, struct group);
    return group && VEC_ADD(a->arena, &a->groups, group) ? group : NULL;
}

static void adopt(struct arranger *a, struct counter *counter)
{
    counter->index = a->plan->counters.count;
    if (!VEC_ADD(a->arena, &a->plan->counters, counter) || counter->source == SOURCE_RUSAGE ||
        source_is_simulator(counter->source))
        return;
    counter->group = group_for(a, counter);
    if (counter->group && VEC_ADD(a->arena, &counter->group->members, counter))
        counter->group->members.items[0]->is_pinned |= counter->is_pinned;
}

static struct counter *intern(struct arranger *a, struct counter *counter, unsigned user_group)
{
    VEC_FOR (known, &a->plan->counters)
        if ((!user_group || (*known)->user_group == user_group) && !(*known)->reason.cause &&
            counter_equal(*known, counter))
            return *known;
    counter->user_group = user_group;
    adopt(a, counter);
    return counter;
}

static void intern_outputs(struct arranger *a, bool in_braces)
{
    VEC_FOR (output, &a->plan->outputs) {
        if (output->expression.reason.cause || (output->user_group != 0) != in_braces)
            continue;
        VEC_FOR (operand, &output->expression.operands)
            for (size_t i = 0; i < (*operand)->parts.count && !a->arena->failed; i++)
                (*operand)->parts.items[i] =
                    intern(a, (*operand)->parts.items[i], output->user_group);
    }
}

static void check_user_group(struct arranger *a, struct group *group)
{
    size_t fitting = 1;

    if (group->members.count < 2 || probe_group(group->members.items, group->members.count))
        return;
    while (fitting + 1 < group->members.count && probe_group(group->members.items, fitting + 1))
        fitting++;

    struct reason reason = diagnose_group(a->machine, group->members.items[fitting], fitting);
    VEC_FOR (member, &group->members) {
        (*member)->reason = reason;
        (*member)->group = NULL;
    }
    group->members.count = 0;
}

static void move_members(struct arranger *a, struct group *into, struct group *from)
{
    VEC_FOR (member, &from->members) {
        VEC_ADD(a->arena, &into->members, *member);
        (*member)->group = into;
    }
    from->members.count = 0;
}

static bool try_merge(struct arranger *a, struct group *into, struct group *from)
{
    size_t own = into->members.count;

    if (into == from || !share_pmu(into, from) ||
        into->members.items[0]->is_pinned != from->members.items[0]->is_pinned)
        return false;
    VEC_FOR (member, &from->members)
        VEC_ADD(a->arena, &into->members, *member);

    bool fits = !a->arena->failed && probe_group(into->members.items, into->members.count);
    into->members.count = own;
    if (fits)
        move_members(a, into, from);
    return fits;
}

/* Operands that run together make a ratio compare the same stretch of execution. */
static void tie_operands(struct arranger *a, const struct expression *expression)
{
    counter_vec anchors = {0};

    VEC_FOR (operand, &expression->operands) {
        VEC_FOR (part, &(*operand)->parts) {
            bool is_tied = (*part)->source != SOURCE_HARDWARE || !(*part)->group;

            for (size_t i = 0; i < anchors.count && !is_tied; i++)
                is_tied = anchors.items[i]->group == (*part)->group;
            for (size_t i = 0; i < anchors.count && !is_tied; i++)
                is_tied = try_merge(a, anchors.items[i]->group, (*part)->group);
            if (!is_tied)
                VEC_ADD(a->arena, &anchors, *part);
        }
    }
}

static void tie_companions(struct arranger *a, const struct counter *counter)
{
    if (!counter->group || !counter->builtin || !counter->builtin->needs.count)
        return;
    VEC_FOR (other, &a->plan->counters)
        if ((*other)->group && (*other)->group != counter->group &&
            constraints_needs_companion(counter, *other) &&
            !try_merge(a, counter->group, (*other)->group))
            VEC_ADD(a->arena, &a->plan->warnings,
                    arena_printf(a->arena,
                                 "%s cannot run beside %s, and misses what that event tags",
                                 counter->name, (*other)->name));
}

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

/* First fit, largest first. Leaves each group's number among those of its PMU in `pass`. */
static unsigned pack(struct arranger *a)
{
    unsigned max = 1;

    if (a->groups.count)
        qsort(a->groups.items, a->groups.count, sizeof(struct group *), by_size);
    VEC_FOR (group, &a->groups) {
        VEC_FOR (member, &(*group)->members)
            (*member)->is_pinned = false;
        for (struct group **bin = a->groups.items; bin < group; bin++)
            if (share_pmu(*bin, *group) && !try_merge(a, *bin, *group))
                (*group)->pass++;
        if ((*group)->members.count && (*group)->pass >= max)
            max = (*group)->pass + 1;
    }
    return max;
}

static const struct counter *clock_for(struct arranger *a, const struct pmu *kind)
{
    VEC_FOR (clock, &a->clocks)
        if ((*clock)->pmu == kind)
            return *clock;

    struct counter *clock = ARENA_NEW(a->arena, struct counter);
    if (!clock || !VEC_ADD(a->arena, &a->clocks, clock))
        return NULL;
    *clock = (struct counter){
        .name = "a clock",
        .encoding = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY},
        .excludes = {.kernel = true, .hypervisor = true},
        .source = SOURCE_SOFTWARE,
        .pmu = kind,
        .is_spread = kind != NULL,
    };
    return clock;
}

static void finish_group(struct arranger *a, struct group *group, bool takes_turns)
{
    const struct counter *leader = group->members.items[0];
    const struct counter *hardware = first_hardware(group);

    if (takes_turns) {
        qsort(group->members.items, group->members.count, sizeof(struct counter *), by_reach);
        if (a->plan->turns > 1 && hardware && !hardware->pmu)
            group->turn = group->pass + 1;
        if (a->plan->passes == 1)
            group->pass = 0;
    }
    if (counter_is_hybrid(leader))
        group->clock = clock_for(a, leader->pmu);
    else if (!hardware)
        group->is_own_clock = true;
    else if (group->turn ||
             ((leader->is_pinned || a->options->by_thread) && !counter_is_cpu_wide(leader)))
        group->clock = clock_for(a, NULL);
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
        if (!(*group)->members.count || first_hardware(*group))
            continue;
        if (all && all->members.count + (*group)->members.count <= MAX_MEMBERS)
            move_members(a, all, *group);
        else
            all = *group;
    }
}

static void merge_hardware(struct arranger *a)
{
    VEC_FOR (group, &a->groups)
        for (struct group **bin = a->groups.items; bin < group; bin++)
            try_merge(a, *bin, *group);
}

static void finish(struct arranger *a)
{
    struct plan *plan = a->plan;
    bool takes_turns = uses_cores(plan) && cpu_takes_turns(a->machine);

    plan->passes = plan->turns = 1;
    if (a->options->is_in_library) {
        merge_software(a);
        merge_hardware(a);
    }
    if (a->options->in_passes || takes_turns)
        *(a->options->in_passes ? &plan->passes : &plan->turns) = pack(a);
    VEC_FOR (group, &a->groups)
        if ((*group)->members.count)
            finish_group(a, *group, takes_turns);
    VEC_FOR (clock, &a->clocks) {
        adopt(a, *clock);
        if ((*clock)->group) {
            (*clock)->group->is_clock = true;
            VEC_ADD(a->arena, &plan->groups, (*clock)->group);
        }
    }
}

void groups_arrange(struct machine *machine, const struct plan_options *options, struct plan *plan)
{
    struct arranger a = {
        .machine = machine, .arena = machine->arena, .options = options, .plan = plan};

    /* The user's groups go first, so that other outputs can share the members of sound ones. */
    intern_outputs(&a, true);
    VEC_FOR (group, &a.groups)
        check_user_group(&a, *group);
    intern_outputs(&a, false);
    if (a.arena->failed)
        return;
    VEC_FOR (counter, &plan->counters)
        tie_companions(&a, *counter);
    VEC_FOR (output, &plan->outputs)
        if (!output->expression.reason.cause && output->expression.operands.count > 1)
            tie_operands(&a, &output->expression);
    finish(&a);
}

void groups_arrange_counters(struct machine *machine, const counter_vec *counters,
                             struct plan *plan)
{
    static const struct plan_options options = {.is_in_library = true};
    struct arranger a = {
        .machine = machine, .arena = machine->arena, .options = &options, .plan = plan};

    VEC_FOR (counter, counters)
        adopt(&a, *counter);
    if (!a.arena->failed)
        finish(&a);
}
