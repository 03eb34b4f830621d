#include "translator/tools/cycles/front_end.h"

/* No history is longer than this, so none could foresee the end of such a streak. */
enum { STEADY_STREAK = 60 };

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
        uint32_t tag, *guess = front_end_guess(f->guesses[i], histories[i], name, &tag);

        if ((*guess & GUESS_TAG) != tag) {
            longer = guess;
            longer_tag = tag;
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
