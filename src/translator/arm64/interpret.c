#include "translator/arm64/interpret.h"

#include "translator/arm64/emit.h"

/* In a context, the stack pointer follows x30. */
static uint64_t read_or_zero(const struct context *context, uint32_t word, enum field field)
{
    return field_of(word, field) == ZR ? 0 : context->regs[field_of(word, field)];
}

static bool is_taken(const struct context *context, uint32_t word)
{
    uint64_t value = read_or_zero(context, word, FIELD_D);

    if ((word & 0xfef80000) == OP_IF_NOT_NEGATIVE)
        return value >> 63 == bits_of(word, 24, 1);
    return (value != 0) == bits_of(word, 24, 1);
}

/* Returns false if the instruction is no branch. */
static bool branch(struct context *context, uint32_t word)
{
    int64_t words = 1;

    if ((word & 0xfffffc1f) == OP_JUMP_TO_REGISTER) {
        context->pc = read_or_zero(context, word, FIELD_N);
        return true;
    }
    if ((word & 0xfc000000) == OP_JUMP)
        words = signed_bits_of(word, 0, 26);
    else if ((word & 0xfe000000) != OP_IF_ZERO && (word & 0xfef80000) != OP_IF_NOT_NEGATIVE)
        return false;
    else if (is_taken(context, word))
        words = signed_bits_of(word, 5, bits_of(word, 25, 1) ? 14 : 19);
    context->pc += (uint64_t)words * INSTRUCTION_SIZE;
    return true;
}

static uint64_t extended_index(const struct context *context, uint32_t word)
{
    uint64_t index = read_or_zero(context, word, FIELD_M);

    ASSERT(bits_of(word, 13, 3) == EXTEND_LOW_16 || bits_of(word, 13, 3) == EXTEND_NONE);
    return (bits_of(word, 13, 3) == EXTEND_LOW_16 ? (uint16_t)index : index)
           << bits_of(word, 10, 3);
}

/* What an instruction that is neither a store nor a branch gives its first register. */
static uint64_t result_of(const struct context *context, uint32_t word)
{
    uint64_t base = context->regs[field_of(word, FIELD_N)], number = bits_of(word, 10, 12);
    uint64_t left = read_or_zero(context, word, FIELD_N);
    unsigned half_place = 16 * bits_of(word, 21, 2);
    uint64_t half = (uint64_t)bits_of(word, 5, 16) << half_place, literal;

    if ((word & 0xff000000) == OP_LOAD_LITERAL)
        return *(uint64_t *)memcpy(&literal, pointer(decode(context->pc, word).target), 8);
    if ((word & 0x9f000000) == OP_PAGE_ADDRESS)
        return decode(context->pc, word).target;
    switch (word & 0xff800000) {
    case OP_ADD_NUMBER:
        return base + (number << 12 * bits_of(word, 22, 1));
    case OP_SUBTRACT_NUMBER:
        return base - (number << 12 * bits_of(word, 22, 1));
    case OP_MOVE_ZERO:
        return half;
    case OP_MOVE_KEEP:
        return (read_or_zero(context, word, FIELD_D) & ~(UINT64_C(0xffff) << half_place)) | half;
    }
    switch (word & 0xffc00000) {
    case OP_LOAD:
        return ((const volatile uint64_t *)pointer(base))[number];
    case OP_LOW_BITS:
        return (left & UINT64_MAX >> (63 - bits_of(word, 10, 6))) >> bits_of(word, 16, 6);
    case OP_SUBTRACT:
        return left - read_or_zero(context, word, FIELD_M);
    case OP_OR:
        return left | read_or_zero(context, word, FIELD_M);
    }
    ASSERT((word & 0xffe00000) == OP_ADD_EXTENDED);
    return base + extended_index(context, word);
}

void interpret(struct context *context)
{
    uint32_t word = __atomic_load_n((const uint32_t *)pointer(context->pc), __ATOMIC_ACQUIRE);
    void *base = pointer(context->regs[field_of(word, FIELD_N)]);
    uint64_t stored = read_or_zero(context, word, FIELD_D);

    if (branch(context, word))
        return;
    if ((word & 0xffc00000) == OP_STORE)
        ((uint64_t *)base)[bits_of(word, 10, 12)] = stored;
    else if ((word & 0xffc00000) == OP_STORE_32)
        ((uint32_t *)base)[bits_of(word, 10, 12)] = (uint32_t)stored;
    else
        context->regs[field_of(word, FIELD_D)] = result_of(context, word);
    context->pc += INSTRUCTION_SIZE;
}
