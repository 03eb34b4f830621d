#include "translator/tools/cycles/front_end.h"

static inline uint32_t confidence_of(uint32_t guess)
{
    return guess & ~GUESS_TAG & -(uint32_t)ONE_CONFIDENCE;
}

/* A wrong guess is replaced only when its confidence has run out. */
static inline uint32_t taught(uint32_t guess, unsigned outcome)
{
    uint32_t if_right = guess + (guess & FULL_CONFIDENCE ? 0 : ONE_CONFIDENCE);
    uint32_t if_wrong = confidence_of(guess) > ONE_CONFIDENCE
                            ? guess - ONE_CONFIDENCE
                            : (guess & GUESS_TAG) + ONE_CONFIDENCE + outcome;
    uint32_t right_mask = -(uint32_t)((uint16_t)guess == outcome);

    return (if_right & right_mask) | (if_wrong & ~right_mask);
}

static inline unsigned predict_by_path(struct front_end *f, struct choice *choice, uint64_t name,
                                       unsigned outcome, struct path path)
{
    const uint64_t histories[HISTORIES] = {path.recent, path.whole};
    uint32_t *chosen = &choice->usual, *longer = NULL, *unproven = NULL, longer_tag = 0;

#pragma GCC unroll 2
    for (int i = HISTORIES - 1; i >= 0; i--) {
        uint64_t hash = guess_hash(histories[i], name);
        uint32_t *guess = guess_at(f, i, hash);

        if (!guess_has_tag(*guess, hash)) {
            longer = guess;
            longer_tag = (uint32_t)hash & GUESS_TAG;
        } else if (confidence_of(*guess)) {
            chosen = guess;
            break;
        } else if (!unproven) {
            unproven = guess;
        }
    }

    unsigned predicted = (uint16_t)*chosen;

    *chosen = taught(*chosen, outcome);
    /* One outcome may be chance, so a guess is used only once it has seen two that agree. */
    if (unproven)
        *unproven = (uint16_t)*unproven == outcome ? *unproven + ONE_CONFIDENCE : 0;
    else if (predicted != outcome && longer)
        *longer = longer_tag + outcome;
    return predicted;
}

unsigned front_end_predict(struct front_end *f, struct choice *choice, uint64_t name,
                           unsigned outcome, struct path path)
{
    unsigned steady = choice->steady, usual = (uint16_t)choice->usual;

    choice->streak = (uint16_t)((choice->streak + 1) * (outcome == usual));
    choice->steady = choice->streak == STEADY_STREAK || !usual ? (uint16_t)outcome : 0;
    if (usual && !steady)
        return predict_by_path(f, choice, name, outcome, path);
    choice->usual = taught(choice->usual, outcome);
    return usual;
}
