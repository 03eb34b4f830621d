#include "regions/region_shm.h"

#include "base/map.h"
#include "plan/groups.h"
#include "sys/sim_protocol.h"

uint64_t slot_check(const struct region_slot *slot, const struct slot_copy *copy, size_t columns)
{
    return map_hash(slot->name, sizeof(slot->name)) ^
           map_hash(&copy->calls, slot_copy_size(columns) - sizeof(copy->check));
}

static uint32_t group_number(const struct plan *plan, const struct group *group)
{
    VEC_FOR (each, &plan->groups)
        if (*each == group)
            return (uint32_t)(each - plan->groups.items) + 1;
    return 0;
}

bool region_shm_describe(struct region_shm *shm, const struct plan *plan)
{
    shm->magic = REGION_SHM_MAGIC;
    VEC_FOR (each, &plan->counters) {
        const struct counter *counter = *each;
        struct exclusions excludes = counter->excludes;

        if (counter->group && counter->group->is_clock)
            break;
        if (shm->columns == REGION_MAX_COUNTERS)
            return false;
        shm->counters[shm->columns++] = (struct region_counter){
            .encoding = counter->encoding,
            .source = counter->reason.cause || counter_is_cpu_wide(counter) || counter->filter
                          ? SOURCE_NONE
                          : counter->source,
            .group = counter->source == SOURCE_HARDWARE ? group_number(plan, counter->group) : 0,
            .pmu = counter->pmu ? counter->pmu->type : 0,
            .excludes = (uint8_t)(excludes.user | excludes.kernel << 1 | excludes.hypervisor << 2 |
                                  excludes.guest << 3 | excludes.host << 4 | excludes.idle << 5),
            .is_pinned = counter->is_pinned,
            .is_spread = counter->is_spread,
            .flags = (counter->is_exclusive ? REGION_COUNTER_EXCLUSIVE : 0) |
                     (counter->needs_slots ? REGION_COUNTER_NEEDS_SLOTS : 0)};
    }
    return true;
}

bool region_shm_plan(const struct region_shm *shm, struct machine *machine, struct plan *plan,
                     struct counter **counters)
{
    counter_vec wanted = {0};

    for (size_t i = 0; i < shm->columns; i++) {
        struct region_counter shared = shm->counters[i];
        unsigned bits = shared.excludes;

        counters[i] = shared.source ? ARENA_NEW(machine->arena, struct counter) : NULL;
        if (!counters[i])
            continue;
        *counters[i] = (struct counter){
            .name = "an event",
            .encoding = shared.encoding,
            .excludes = {bits & 1, bits & 2, bits & 4, bits & 8, bits & 16, bits & 32},
            .source = shared.source,
            .is_pinned = shared.is_pinned,
            .is_exclusive = shared.flags & REGION_COUNTER_EXCLUSIVE,
            .needs_slots = shared.flags & REGION_COUNTER_NEEDS_SLOTS,
            .pmu = shared.pmu ? pmu_by_type(machine, shared.pmu) : NULL,
            .user_group = shared.group};
        counters[i]->is_spread = shared.is_spread && counters[i]->pmu;
        plan->is_simulated |= source_is_simulator(shared.source);
        if (source_is_simulator(shared.source) && shared.encoding.config >= SIM_QUANTITIES)
            return false;
        VEC_ADD(machine->arena, &wanted, counters[i]);
    }
    groups_arrange_counters(machine, &wanted, plan);
    return !machine->arena->failed;
}
