#include "regions/region_shm.h"

#include "base/map.h"
#include "plan/groups.h"
#include "sys/sim_protocol.h"

uint64_t card_check(const struct card *card, const struct card_side *side, size_t columns)
{
    return map_hash(card->name, sizeof(card->name)) ^
           map_hash(&side->calls, card_side_size(columns) - sizeof(side->check));
}

static uint32_t number_of(const struct plan *plan, const struct group *group)
{
    VEC_FOR (each, &plan->groups)
        if (*each == group)
            return (uint32_t)(each - plan->groups.items) + 1;
    return 0;
}

bool board_describe(struct board *board, const struct plan *plan)
{
    board->magic = BOARD_MAGIC;
    VEC_FOR (each, &plan->counters) {
        const struct counter *counter = *each;
        struct exclusions no = counter->excludes;

        if (counter->group && counter->group->is_clock)
            break;
        if (board->columns == BOARD_COUNTERS)
            return false;
        board->counters[board->columns++] = (struct board_counter){
            .encoding = counter->encoding,
            .source =
                counter->refusal || counter_is_cpu_wide(counter) ? SOURCE_NONE : counter->source,
            .group = counter->source == SOURCE_HARDWARE ? number_of(plan, counter->group) : 0,
            .pmu = counter->pmu ? counter->pmu->type : 0,
            .excludes = (uint8_t)(no.user | no.kernel << 1 | no.hypervisor << 2 | no.guest << 3 |
                                  no.host << 4),
            .is_pinned = counter->is_pinned,
            .is_spread = counter->is_spread};
    }
    return true;
}

bool board_plan(const struct board *board, struct machine *machine, struct plan *plan,
                struct counter **counters)
{
    counter_vec wanted = {0};

    for (size_t i = 0; i < board->columns; i++) {
        struct board_counter shared = board->counters[i];
        unsigned no = shared.excludes;

        counters[i] = shared.source ? ARENA_NEW(machine->arena, struct counter) : NULL;
        if (!counters[i])
            continue;
        *counters[i] = (struct counter){.name = "an event",
                                        .encoding = shared.encoding,
                                        .excludes = {no & 1, no & 2, no & 4, no & 8, no & 16},
                                        .source = shared.source,
                                        .is_pinned = shared.is_pinned,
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
