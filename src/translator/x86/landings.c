#include "translator/x86/landings.h"

#include "translator/x86/cpuid.h"
#include "translator/x86/exits.h"

/*
 * Just before a landing lie the jump to the next in its chain, and a byte. For the first of a chain
 * that byte holds the chain's length, or IS_SPLIT.
 */
enum { JUMP_SIZE = 5, LONGEST_CHAIN = 6, IS_SPLIT = UINT8_MAX };

/* The table's alignment supplies its base. */
static void emit_jump_by_table(struct code *c, const uint8_t **table, enum reg index)
{
    emit_constant(c, RCX, (uint64_t)table / 8);
    if (index == NO_REG)
        emit_load_16(c, RCX, at_spill(SPILL_SCRATCH));
    else
        emit_move_16(c, RCX, index);
    emit_jump_through(c, (struct address){.base = NO_REG, .index = RCX, .shift = 3});
}

void landings_emit_lookup(struct code *c, bool is_inside)
{
    emit_jump_by_table(c, cache.landings[is_inside], RAX);
}

void landings_emit_prefetch(struct code *c, uint64_t pc, bool is_inside)
{
    emit_prefetch(c, &cache.landings[is_inside][(uint16_t)pc]);
}

/* The chain of an empty slot is just the exit to the engine. */
static unsigned chain_length(const uint8_t *first)
{
    return first >= cache.code && first < cache.next.at ? first[-1] : 0;
}

static const uint8_t *next_in_chain(const uint8_t *landing)
{
    int32_t distance;

    __builtin_memcpy(&distance, landing - 1 - sizeof(distance), sizeof(distance));
    return landing - 1 + distance;
}

/* Replaces a chain by a jump through a second table, for which higher bits of the target count. */
static void split_chain(const uint8_t **slot, const uint8_t **table)
{
    struct code *c = &cache.next;
    struct address high_bits = at_spill(SPILL_SCRATCH);

    *c->at++ = IS_SPLIT;
    high_bits.displacement += 2;

    const uint8_t *start = c->at;
    emit_store(c, at_spill(SPILL_SCRATCH), RAX);
    emit_load_16(c, RCX, high_bits);
    emit_lea(c, RCX, (struct address){.base = RCX, .index = RAX});
    emit_store(c, at_spill(SPILL_SCRATCH), RCX);
    emit_jump_by_table(c, table, NO_REG);
    __atomic_store_n(slot, start, __ATOMIC_RELEASE);
}

/* Functions that each begin a page, as some compilers make them, would share sixteen chains. */
static const uint8_t **slot_for(uint64_t pc, bool is_inside)
{
    const uint8_t **slot = &cache.landings[is_inside][(uint16_t)pc], **second;

    if (chain_length(*slot) < LONGEST_CHAIN || !(second = cache_second_landings(is_inside)))
        return slot;
    if (chain_length(*slot) != IS_SPLIT)
        split_chain(slot, second);
    return &second[(uint16_t)(pc + (pc >> 16))];
}

/* Leaves %rax less `value` in %rcx. */
static void emit_difference(struct code *c, uint64_t value)
{
    if (fits_32_bits(-(int64_t)value)) {
        emit_lea(c, RCX, at_register(RAX, -(int64_t)value));
        return;
    }
    emit_constant(c, RCX, -value);
    emit_lea(c, RCX, (struct address){.base = RCX, .index = RAX});
}

/*
 * Only loop and jrcxz can test without the flags. With loop, the right address takes no jump, but
 * it is fast only on AMD's CPUs.
 */
static void emit_comparison(struct code *c, uint64_t pc, const uint8_t *when_other)
{
    if (cpuid_has_fast_loop()) {
        emit_difference(c, pc - 1);
        emit_loop(c, when_other);
        return;
    }
    emit_difference(c, pc);

    uint8_t *when_same = emit_skip_if_rcx_zero(c);
    emit_jump(c, ALWAYS, when_other);
    land_here(c, when_same);
}

void landings_emit_guess(struct code *c, uint64_t pc, const uint8_t *when_other)
{
    if (cpuid_has_fast_loop()) {
        emit_difference(c, pc - 1);
        emit_far_loop(c, when_other);
    } else {
        emit_comparison(c, pc, when_other);
    }
}

/* A landing goes first in its chain only if it is hot, or alone. Otherwise it goes second. */
uint32_t arch_emit_landing(uint64_t pc, bool is_inside, bool is_hot)
{
    const uint8_t **slot = slot_for(pc, is_inside);
    uint8_t *first = cache.code + (*slot - cache.code);
    unsigned length = chain_length(first);
    struct code *c = &cache.next;
    bool goes_first = is_hot || !length;
    uint8_t *jump_end = emit_patchable_jump(c, ALWAYS, goes_first ? first : next_in_chain(first));

    *c->at++ = (uint8_t)MAX(length, 1);

    const uint8_t *landing = c->at;
    emit_comparison(c, pc, jump_end - JUMP_SIZE);
    emit_return_pair(c);

    uint32_t onward = emit_stub_exit((struct exit){.target = pc, .is_inside = is_inside});

    cache.exits[onward].is_landing = true;
    if (goes_first) {
        __atomic_store_n(slot, landing, __ATOMIC_RELEASE);
    } else {
        first[-1] = (uint8_t)MIN(length + 1, LONGEST_CHAIN);
        arch_patch_jump(first - 1, false, landing);
    }
    return onward;
}
