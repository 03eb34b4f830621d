#include "translator/tools/cycles/front_end.h"

#define SQUARE(x) ((x) * (x))
#define FACTOR_8 SQUARE(SQUARE(SQUARE(HISTORY_FACTOR)))
#define FACTOR_16 SQUARE(FACTOR_8)

enum { COUNTER_LIMIT = 4 };

static const struct {
    unsigned length;
    uint64_t factor; /* HISTORY_FACTOR to the power of the length */
} histories[HISTORIES] = {{8, FACTOR_8}, {LONGEST_HISTORY, SQUARE(FACTOR_16) * FACTOR_16}};

static uint32_t scramble(uint32_t number)
{
    uint64_t mixed = number * HISTORY_FACTOR;

    return (uint32_t)((mixed ^ mixed >> 32) * HISTORY_FACTOR >> 32) | 1;
}

/* Both levels are fully associative, and drop what they fetched longest ago. */
uint64_t front_end_fetch(struct front_end *f, struct branch *branch)
{
    if (!branch->key)
        branch->key = scramble(++f->branch_count);
    branch->near_until = ++f->near_misses + CORE_NEAR_BRANCHES;
    if ((int32_t)(branch->far_until - f->far_misses) > 0)
        return TICKS_NEAR_FETCH;
    branch->far_until = ++f->far_misses + CORE_FAR_BRANCHES;
    return TICKS_FAR_FETCH;
}

static inline uint64_t context_of(const struct front_end *f, const struct branch *branch, int which)
{
    uint64_t older = f->hashes[(f->taken_count - histories[which].length) % HISTORY_RING];
    uint64_t recent = f->hash - older * histories[which].factor;

    return (recent + branch->key) * HISTORY_FACTOR;
}

static inline int8_t nudged(int8_t counter, bool is_taken)
{
    int moved = counter + 2 * is_taken - 1;

    return (int8_t)MAX(-COUNTER_LIMIT, MIN(moved, COUNTER_LIMIT - 1));
}

bool front_end_misses_direction(struct front_end *f, struct branch *branch, bool is_taken)
{
    struct direction *longer = NULL, *unproven = NULL;
    int8_t *counter = &branch->counter;
    bool was_steady = branch->habit < 2;
    uint16_t longer_tag = 0;

    branch->habit = branch->habit % 2 == is_taken ? branch->habit - 2 : 2 * STEADY_RUN + is_taken;
    if (was_steady) {
        branch->counter = nudged(branch->counter, is_taken);
        return true;
    }
#pragma GCC unroll 2
    for (int i = HISTORIES - 1; i >= 0; i--) {
        uint64_t context = context_of(f, branch, i);
        struct direction *entry = &f->directions[i][context >> (64 - DIRECTION_BITS)];
        uint16_t tag = (uint16_t)(context >> 32) | 1;

        if (entry->tag != tag) {
            longer = entry;
            longer_tag = tag;
        } else if (entry->is_proven) {
            counter = &entry->counter;
            break;
        } else if (!unproven) {
            unproven = entry;
        }
    }

    bool has_missed = (*counter >= 0) != is_taken;
    *counter = nudged(*counter, is_taken);
    /* One outcome may be chance, so an entry predicts only once it has seen two that agree. */
    if (unproven && (unproven->counter >= 0) == is_taken)
        unproven->is_proven = true;
    else if (unproven)
        unproven->tag = 0;
    else if (has_missed && longer)
        *longer = (struct direction){longer_tag, (int8_t)(is_taken - 1), false};
    return has_missed;
}

static bool misses_in_context(struct front_end *f, struct branch *branch, uint32_t target)
{
    struct target *longer = NULL, *found = NULL;
    uint32_t longer_tag = 0;

    for (int i = HISTORIES - 1; i >= 0 && !found; i--) {
        uint64_t context = context_of(f, branch, i);
        struct target *entry = &f->targets[i][context >> (64 - TARGET_BITS)];
        uint32_t tag = (uint32_t)(context >> 20) | 1;

        if (entry->tag == tag) {
            found = entry;
        } else {
            longer = entry;
            longer_tag = tag;
        }
    }
    if ((found ? found->target : branch->last_target) == target)
        return false;
    if (found)
        found->target = target;
    else
        branch->last_target = target;
    if (longer)
        *longer = (struct target){longer_tag, target};
    return true;
}

bool front_end_misses_target(struct front_end *f, struct branch *branch, uint64_t address)
{
    uint32_t target = address & INT32_MAX;

    if (branch->has_several_targets)
        return misses_in_context(f, branch, target);
    if (branch->last_target == target)
        return false;
    branch->has_several_targets = branch->last_target != 0;
    branch->last_target = target;
    return true;
}
