#include "translator/tools/cycles/front_end.h"

static inline uint32_t confidence_of(uint32_t guess)
{
    return guess & ~GUESS_TAG & -(uint32_t)ONE_CONFIDENCE;
}

/*
 * A wrong guess is replaced only when its confidence has run out. The new one outlasts one mistake,
 * or two outcomes in turn could all be missed.
 */
static inline uint32_t taught(uint32_t guess, unsigned outcome)
{
    uint32_t if_right = guess + (guess & FULL_CONFIDENCE ? 0 : ONE_CONFIDENCE);
    uint32_t if_wrong = confidence_of(guess) > ONE_CONFIDENCE
                            ? guess - ONE_CONFIDENCE
                            : (guess & GUESS_TAG) + 2 * ONE_CONFIDENCE + outcome;
    uint32_t right_mask = -(uint32_t)(guess % ONE_CONFIDENCE == outcome);

    return (if_right & right_mask) | (if_wrong & ~right_mask);
}

/* Returns the pair of the hash, with its guess first if it has one. */
static inline uint32_t *find_guess(struct front_end *f, int history, uint64_t hash)
{
    uint32_t *pair = guesses_at(f, history, hash), second = pair[1];

    if (UNLIKELY(guess_has_tag(second, hash))) {
        pair[1] = pair[0];
        pair[0] = second;
    }
    return pair;
}

static inline void add_guess(uint32_t *pair, uint32_t guess)
{
    pair[1] = pair[0];
    pair[0] = guess;
}

static ALWAYS_INLINE unsigned predict_by_path(struct front_end *f, uint32_t *usual, uint64_t name,
                                              unsigned outcome, struct path path)
{
    const uint64_t histories[HISTORIES] = {path.recent, path.whole};
    uint32_t longer_tag = 0;
    uint32_t *chosen = usual, *longer = NULL, *unproven = NULL;

#pragma GCC unroll 2
    for (int i = HISTORIES - 1; i >= 0; i--) {
        uint64_t hash = guess_hash(histories[i], name);
        uint32_t *guess = find_guess(f, i, hash);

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

    unsigned predicted = *chosen % ONE_CONFIDENCE;

    *chosen = taught(*chosen, outcome);
    /* One outcome may be chance, so a guess is used only once it has seen two that agree. */
    if (unproven)
        *unproven = *unproven % ONE_CONFIDENCE == outcome ? *unproven + ONE_CONFIDENCE
                                                          : (*unproven & GUESS_TAG) + outcome;
    /* Two may never agree, so a longer history does not wait for that. */
    if (predicted != outcome && longer)
        add_guess(longer, longer_tag + outcome);
    return predicted;
}

unsigned front_end_predict(struct front_end *f, struct choice *choice, uint64_t name,
                           struct outcome outcome, struct path path)
{
    if (!choice->usual) {
        *choice = (struct choice){outcome.word, (uint16_t)taught(0, outcome.guess)};
        return 0;
    }

    uint32_t usual = choice->usual;

    /* A guess that was made here would never hear of the outcomes that prove it wrong. */
    if (choice->is_steady) {
        *choice = (struct choice){2 * choice->streak - outcome.word, (uint16_t)usual};
        return usual % ONE_CONFIDENCE;
    }

    unsigned predicted = predict_by_path(f, &usual, name, outcome.guess, path);

    choice->usual = (uint16_t)usual;
    return predicted;
}

unsigned front_end_predict_again(struct front_end *f, uint64_t name, struct outcome outcome,
                                 struct path path)
{
    /* The usual outcome is the guess for an empty history. */
    uint64_t hash = guess_hash(0, name);
    uint32_t *usual = find_guess(f, 0, hash);

    if (guess_has_tag(*usual, hash))
        return predict_by_path(f, usual, name, outcome.guess, path);
    add_guess(usual, taught((uint32_t)hash & GUESS_TAG, outcome.guess));
    return 0;
}
