#include "translator/tools/misses/predictor.h"

enum sim_quantity predictor_learn(struct predictor *p, uint64_t branch, bool is_taken,
                                  uint8_t *counter, unsigned longer)
{
    bool has_missed = *counter >> 1 != is_taken;

    *counter += is_taken ? *counter < 3 : -(*counter > 0);
    if (!has_missed)
        return 0;
    if (longer < HISTORY_LENGTHS) {
        uint64_t hash = predictor_history_hash(p, branch, longer);

        p->tables[longer][predictor_index(hash)] =
            (struct tagged_counter){predictor_tag(hash), (uint8_t)(1 + is_taken)};
    }
    return is_taken ? SIM_MISSED_TAKEN : SIM_MISSED_NOT_TAKEN;
}

/* The target that followed the same recent past, or failing that, the branch's last. */
static bool misses_indirect(struct predictor *p, uint64_t branch, uint64_t target)
{
    uint64_t hash = predictor_hash(branch, (p->path & 0xffffff) << 8 | (p->history & 0xff));
    uint64_t *own = &p->last_targets[predictor_index(predictor_hash(branch, 0))];
    uint32_t at = predictor_index(hash);
    bool has_missed = (p->in_context[at].hash == hash ? p->in_context[at].target : *own) != target;

    if (has_missed) {
        p->in_context[at].hash = hash;
        p->in_context[at].target = target;
    }
    *own = target;
    p->path = p->path << 6 | predictor_index(predictor_hash(target, 0)) >> 6;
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
