#include "plan/arranger.h"

#include "plan/probe.h"

const struct counter *group_first_hardware(const struct group *group)
{
    VEC_FOR (member, &group->members)
        if ((*member)->source == SOURCE_HARDWARE)
            return *member;
    return NULL;
}

bool groups_share_pmu(const struct group *a, const struct group *b)
{
    const struct counter *x = group_first_hardware(a);
    const struct counter *y = group_first_hardware(b);

    return x && y && x->pmu == y->pmu && x->is_spread == y->is_spread;
}

void groups_move_members(struct arranger *a, struct group *into, struct group *from)
{
    VEC_FOR (member, &from->members) {
        VEC_ADD(a->arena, &into->members, *member);
        (*member)->group = into;
    }
    from->members.count = 0;
}

bool groups_fit_together(struct arranger *a, struct group *into, const struct group *from)
{
    size_t own = into->members.count;

    if (into == from || !groups_share_pmu(into, from) ||
        into->members.items[0]->is_pinned != from->members.items[0]->is_pinned ||
        into->members.items[0]->is_exclusive != from->members.items[0]->is_exclusive)
        return false;
    VEC_FOR (member, &from->members)
        VEC_ADD(a->arena, &into->members, *member);

    bool fits = !a->arena->failed && probe_group(into->members.items, into->members.count);
    into->members.count = own;
    return fits;
}

bool groups_try_merge(struct arranger *a, struct group *into, struct group *from)
{
    bool fits = groups_fit_together(a, into, from);

    if (fits)
        groups_move_members(a, into, from);
    return fits;
}
