#include "plan/groups.h"

#include "plan/arranger.h"
#include "plan/diagnose.h"
#include "plan/event_constraints.h"
#include "plan/probe.h"
#include "plan/topdown.h"

/*
 * A user's group is divided only where the kernel demands it: by kind of core, by scope, and by
 * whether it can be inherited.
 */
static const struct pmu *division_of(const struct counter *counter)
{
    return counter_is_hybrid(counter) || counter_is_cpu_wide(counter) || counter->uprobe
               ? counter->pmu
               : NULL;
}

static struct group *group_for(struct arranger *a, const struct counter *counter)
{
    for (size_t i = a->groups.count; counter->user_group && i-- > 0;) {
        const counter_vec *members = &a->groups.items[i]->members;
        const struct counter *leader = members->count ? members->items[0] : NULL;

        if (leader && leader->user_group == counter->user_group &&
            division_of(leader) == division_of(counter))
            return a->groups.items[i];
    }

    struct group *group = ARENA_NEW(a->arena, struct group);
    return group && VEC_ADD(a->arena, &a->groups, group) ? group : NULL;
}

/* Makes the counter one of the plan's, in the group of its user_group or in a new one. */
static void adopt(struct arranger *a, struct counter *counter)
{
    counter->index = a->plan->counters.count;
    if (!VEC_ADD(a->arena, &a->plan->counters, counter) || counter->source == SOURCE_RUSAGE ||
        source_is_simulator(counter->source))
        return;
    counter->group = group_for(a, counter);
    if (!counter->group || !VEC_ADD(a->arena, &counter->group->members, counter))
        return;
    counter->group->members.items[0]->is_pinned |= counter->is_pinned;
    counter->group->members.items[0]->is_exclusive |= counter->is_exclusive;
}

static struct counter *find_equal(const struct arranger *a, const struct counter *counter,
                                  unsigned user_group)
{
    VEC_FOR (known, &a->plan->counters)
        if ((!user_group || (*known)->user_group == user_group) && !(*known)->reason.cause &&
            counter_equal(*known, counter))
            return *known;
    return NULL;
}

/* Outside braces, top-down metrics of one scope share a group, since there is one slots counter. */
static unsigned lead_with_slots(struct arranger *a, const struct counter *counter,
                                unsigned user_group)
{
    struct counter *slots = ARENA_NEW(a->arena, struct counter);

    if (!slots)
        return user_group;
    *slots = counter_slots_for(counter);

    const struct counter *known = find_equal(a, slots, user_group);
    if (known)
        return known->user_group;
    slots->user_group = user_group ? user_group : FIRST_SLOTS_GROUP + a->slots_groups++;
    adopt(a, slots);
    return slots->user_group;
}

/* Returns the plan's counter for this one: an equal one that is already there, or itself. */
static struct counter *intern(struct arranger *a, struct counter *counter, unsigned user_group)
{
    if (counter->needs_slots && !find_equal(a, counter, user_group))
        user_group = lead_with_slots(a, counter, user_group);

    struct counter *known = find_equal(a, counter, user_group);
    if (known)
        return known;
    counter->user_group = user_group;
    adopt(a, counter);
    return counter;
}

/* Interns the counters that have been given a group, or the others. */
static void intern_outputs(struct arranger *a, bool are_grouped)
{
    VEC_FOR (output, &a->plan->outputs) {
        if (output->expression.reason.cause)
            continue;
        VEC_FOR (event, &output->expression.operands) {
            VEC_FOR (part, &(*event)->parts) {
                unsigned group = output->spec->group ? output->spec->group : (*part)->user_group;

                if ((group != 0) == are_grouped && !a->arena->failed)
                    *part = intern(a, *part, group);
            }
        }
    }
}

/* Gives each member a group of its own, but for those that `slots` must lead. */
static void take_apart(struct arranger *a, struct group *group)
{
    size_t kept = 0;

    VEC_FOR (member, &group->members) {
        struct counter *counter = *member;

        if (counter->needs_slots) {
            group->members.items[kept++] = counter;
            continue;
        }
        counter->user_group = 0;
        counter->group = group_for(a, counter);
        if (counter->group)
            VEC_ADD(a->arena, &counter->group->members, counter);
    }
    group->members.count = kept;
}

static bool is_weak(const struct group *group)
{
    VEC_FOR (member, &group->members)
        if ((*member)->is_weak)
            return true;
    return false;
}

static void check_user_group(struct arranger *a, struct group *group)
{
    size_t fitting = 1;

    if (group->members.count < 2 || probe_group(group->members.items, group->members.count))
        return;
    if (is_weak(group)) {
        take_apart(a, group);
        return;
    }
    while (fitting + 1 < group->members.count && probe_group(group->members.items, fitting + 1))
        fitting++;

    struct reason reason = diagnose_group(a->machine, group->members.items[fitting], fitting);
    VEC_FOR (member, &group->members) {
        (*member)->reason = reason;
        (*member)->group = NULL;
    }
    group->members.count = 0;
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
                is_tied = groups_try_merge(a, anchors.items[i]->group, (*part)->group);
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
            !groups_try_merge(a, counter->group, (*other)->group))
            VEC_ADD(a->arena, &a->plan->warnings,
                    arena_printf(a->arena,
                                 "%s cannot run beside %s, and misses what that event tags",
                                 counter->name, (*other)->name));
}

void groups_arrange(struct machine *machine, const struct plan_options *options, struct plan *plan)
{
    struct arranger a = {
        .machine = machine, .arena = machine->arena, .options = options, .plan = plan};

    /* The user's groups go first, so that other outputs can share the members of sound ones. */
    topdown_assign_groups(machine, plan);
    intern_outputs(&a, true);
    for (size_t i = 0, count = a.groups.count; i < count && !a.arena->failed; i++)
        if (a.groups.items[i]->members.items[0]->user_group < FIRST_SLOTS_GROUP)
            check_user_group(&a, a.groups.items[i]);
    intern_outputs(&a, false);
    if (a.arena->failed)
        return;
    VEC_FOR (counter, &plan->counters)
        tie_companions(&a, *counter);
    VEC_FOR (output, &plan->outputs)
        if (!output->expression.reason.cause && output->expression.operands.count > 1 &&
            !output->expression.is_ungrouped && !options->probes_all)
            tie_operands(&a, &output->expression);
    schedule_groups(&a);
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
        schedule_groups(&a);
}
