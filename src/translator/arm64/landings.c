#include "translator/arm64/landings.h"

#include "translator/arm64/exits.h"

enum { LONGEST_CHAIN = 6, IS_SPLIT = UINT8_MAX };

/* What lies just before a landing. */
struct head {
    uint32_t length; /* for the first of a chain, the chain's; or IS_SPLIT */
    uint32_t pc[2];
    uint32_t jump_to_next;
};

static struct head *head_of(const uint8_t *landing)
{
    return (struct head *)(cache.code + (landing - cache.code)) - 1;
}

/* The low 16 bits of x16 choose the slot. */
static void emit_jump_by_table(const uint8_t **table, bool is_target_saved)
{
    uint32_t *load = emit_load_literal(X17);

    emit_add_extended(X17, X17, X16, EXTEND_LOW_16, 3);
    emit_load(X17, X17, 0);
    if (is_target_saved)
        emit_load(X16, X18, CPU_OFFSET(target));
    emit(OP_JUMP_TO_REGISTER | X17 << 5);
    emit_aim(load, emit_literal((uint64_t)table));
}

void landings_emit_lookup(bool is_inside)
{
    emit_jump_by_table(cache.landings[is_inside], false);
}

/* The chain of an empty slot is just the exit to the engine. */
static unsigned chain_length(const uint8_t *first)
{
    return first >= cache.code && first < cache.next.at ? head_of(first)->length : 0;
}

static const void *next_in_chain(const uint8_t *landing)
{
    const uint32_t *jump = &head_of(landing)->jump_to_next;

    return jump + signed_bits_of(*jump, 0, 26);
}

/* Returns the head's jump. */
static const uint32_t *emit_head(unsigned length, uint64_t pc, const void *next)
{
    emit(length);
    emit_literal(pc);
    emit_jump(next);
    return emit_place() - 1;
}

/* Replaces a chain by a jump through a second table, for which higher bits of the target count. */
static void split_chain(const uint8_t **slot, const uint8_t **table)
{
    const void *head = emit_place();
    const uint8_t *start = (const uint8_t *)(emit_head(IS_SPLIT, 0, head) + 1);

    emit_store(X16, X18, CPU_OFFSET(target));
    emit_extract(X17, X16, 16, 16);
    emit_add_extended(X16, X16, X17, EXTEND_NONE, 0);
    emit_jump_by_table(table, true);
    exits_finish(head);
    __atomic_store_n(slot, start, __ATOMIC_RELEASE);
}

static const uint8_t **slot_for(uint64_t pc, bool is_inside)
{
    const uint8_t **slot = &cache.landings[is_inside][(uint16_t)pc], **second;

    if (chain_length(*slot) < LONGEST_CHAIN || !(second = cache_second_landings(is_inside)))
        return slot;
    if (chain_length(*slot) != IS_SPLIT)
        split_chain(slot, second);
    return &second[(uint16_t)(pc + (pc >> 16))];
}

/* A landing goes first in its chain only if it is hot, or alone. Otherwise it goes second. */
uint32_t arch_emit_landing(uint64_t pc, bool is_inside, bool is_hot)
{
    const uint8_t **slot = slot_for(pc, is_inside), *first = *slot;
    unsigned length = chain_length(first);
    bool goes_first = is_hot || !length;
    const struct head *head = (const struct head *)emit_place();
    const uint32_t *when_other =
        emit_head(MAX(length, 1), pc, goes_first ? first : next_in_chain(first));
    const uint8_t *landing = cache.next.at;

    emit_aim(emit_load_literal(X17), head->pc);
    emit_subtract(X17, X17, X16);
    emit_aim(emit_branch(OP_IF_NOT_ZERO | X17), when_other);

    uint32_t onward = emit_exit((struct exit){
        .target = pc, .kind = EXIT_DIRECT, .is_inside = is_inside, .is_landing = true});

    exits_finish(head);
    if (goes_first) {
        __atomic_store_n(slot, landing, __ATOMIC_RELEASE);
    } else {
        head_of(first)->length = MIN(length + 1, LONGEST_CHAIN);
        arch_patch_jump((uint8_t *)(head_of(first) + 1), false, landing);
    }
    return onward;
}
