#include "translator/tools/misses/predictor.h"

static unsigned counter_after(unsigned counter, bool is_taken)
{
    return counter + (is_taken & (counter < 3)) - (!is_taken & (counter > 0));
}

enum sim_quantity predict_direction(struct predictor *p, uint64_t branch, uint64_t history,
                                    bool is_taken)
{
    union tagged_counter *longest = NULL;
    unsigned longer = 0, counter;

#pragma GCC unroll 3
    for (unsigned i = 0; i < HISTORY_LENGTHS; i++) {
        uint64_t hash = predictor_history_hash(branch, history, i);
        union tagged_counter *entry = &p->tables[i][predictor_index(hash)];

        if (entry->tag == predictor_tag(hash)) {
            longest = entry;
            longer = i + 1;
        }
    }
    if (longest) {
        counter = longest->counter;
        longest->counter = (uint16_t)counter_after(counter, is_taken);
    } else {
        counter = p->plain[branch % sizeof(p->plain)];
        p->plain[branch % sizeof(p->plain)] = (uint8_t)counter_after(counter, is_taken);
    }
    if (counter >> 1 == is_taken)
        return 0;
    if (longer < HISTORY_LENGTHS) {
        uint64_t hash = predictor_history_hash(branch, history, longer);

        p->tables[longer][predictor_index(hash)] =
            (union tagged_counter){{predictor_tag(hash), (uint16_t)(1 + is_taken)}};
    }
    return is_taken ? SIM_MISSED_TAKEN : SIM_MISSED_NOT_TAKEN;
}

/* It predicts the target that followed the same recent past, or failing that, the branch's last. */
enum sim_quantity predict_target(struct predictor *p, const struct step *step, uint64_t history,
                                 uint64_t target)
{
    uint64_t hash = predictor_hash(step->pc, (p->path & 0xffffff) << 8 | (history & 0xff));
    uint64_t *own = &p->last_targets[predictor_index(predictor_hash(step->pc, 0))];
    uint32_t at = predictor_index(hash);
    uint64_t last = *own, in_context = p->in_context[at].target;
    uint64_t is_known = p->in_context[at].hash == hash;

    if (step_type(step)->flow == FLOW_INDIRECT_CALL)
        predictor_note_call(p, step->pc + step->length);
    *own = target;
    p->path = p->path << 6 | predictor_index(predictor_hash(target, 0)) >> 6;
    if (!RARE((last ^ ((last ^ in_context) & -is_known)) != target))
        return 0;
    p->in_context[at].hash = hash;
    p->in_context[at].target = target;
    return SIM_MISSED_INDIRECT;
}
