#include "translator/tools/predictor.h"

static uint64_t mix(uint64_t branch, uint64_t context)
{
    uint64_t mixed = (context ^ context >> 32) * UINT64_C(0xff51afd7ed558ccd) + context;

    return (mixed + branch) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint32_t index_of(uint64_t hash)
{
    return (uint32_t)(hash >> (64 - PREDICTOR_BITS));
}

static uint16_t tag_of(uint64_t hash)
{
    return (uint16_t)(hash >> 32) | 1;
}

enum sim_quantity predict_direction(struct predictor *p, uint64_t branch, bool is_taken)
{
    static const uint64_t spans[HISTORY_LENGTHS] = {0xff, 0xffffff, UINT64_MAX};
    uint8_t *counter = &p->plain[branch % sizeof(p->plain)];
    struct tagged_counter *longer = NULL;
    uint16_t longer_tag = 0;

#pragma GCC unroll 3
    for (int i = HISTORY_LENGTHS - 1; i >= 0; i--) {
        uint64_t hash = mix(branch, p->history & spans[i]);
        struct tagged_counter *entry = &p->tables[i][index_of(hash)];

        if (entry->tag == tag_of(hash)) {
            counter = &entry->counter;
            break;
        }
        longer = entry;
        longer_tag = tag_of(hash);
    }

    bool has_missed = *counter >> 1 != is_taken;
    if (has_missed && longer)
        *longer = (struct tagged_counter){longer_tag, (uint8_t)(1 + is_taken)};
    *counter += is_taken ? *counter < 3 : -(*counter > 0);
    p->history = p->history << 1 | is_taken;
    if (!has_missed)
        return 0;
    return is_taken ? SIM_MISSED_TAKEN : SIM_MISSED_NOT_TAKEN;
}

/* The target that followed the same recent past, or failing that, the branch's last. */
static bool misses_indirect(struct predictor *p, uint64_t branch, uint64_t target)
{
    uint64_t hash = mix(branch, (p->path & 0xffffff) << 8 | (p->history & 0xff));
    uint64_t *own = &p->last_targets[index_of(mix(branch, 0))];
    uint32_t at = index_of(hash);
    bool has_missed = (p->in_context[at].hash == hash ? p->in_context[at].target : *own) != target;

    if (has_missed) {
        p->in_context[at].hash = hash;
        p->in_context[at].target = target;
    }
    *own = target;
    p->path = p->path << 6 | index_of(mix(target, 0)) >> 6;
    return has_missed;
}

enum sim_quantity predict_target(struct predictor *p, const struct step *step, uint64_t target)
{
    enum flow flow = step_type(step)->flow;

    if (flow == FLOW_RETURN)
        return p->returns[--p->depth % RETURN_DEPTH] != target ? SIM_MISSED_RETURNS : 0;
    if (flow != FLOW_INDIRECT_JUMP)
        p->returns[p->depth++ % RETURN_DEPTH] = step->pc + step->length;
    return flow != FLOW_CALL && misses_indirect(p, step->pc, target) ? SIM_MISSED_INDIRECT : 0;
}
