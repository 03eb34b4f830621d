#include "translator/arm64/emit.h"

enum content scratch_contents[2];

static uint32_t with_sources(uint32_t word, enum reg first, enum reg second)
{
    return word | (uint32_t)first << 5 | (uint32_t)second << 16;
}

void emit_setting(uint32_t word, enum reg to)
{
    if (to == X16 || to == X17)
        *content_of(to) = CONTENT_UNKNOWN;
    emit(word | to);
}

static uint32_t with_address(uint32_t word, enum reg base, size_t offset, size_t size)
{
    ASSERT(offset % size == 0 && offset / size < 4096);
    return word | (uint32_t)(offset / size) << 10 | (uint32_t)base << 5;
}

void emit_load(enum reg to, enum reg base, size_t offset)
{
    emit_setting(with_address(OP_LOAD, base, offset, sizeof(uint64_t)), to);
}

void emit_load_32(enum reg to, enum reg base, size_t offset)
{
    emit_setting(with_address(OP_LOAD_32, base, offset, sizeof(uint32_t)), to);
}

void emit_store(enum reg from, enum reg base, size_t offset)
{
    emit(with_address(OP_STORE, base, offset, sizeof(uint64_t)) | from);
}

void emit_store_32(enum reg from, enum reg base, size_t offset)
{
    emit(with_address(OP_STORE_32, base, offset, sizeof(uint32_t)) | from);
}

uint32_t *emit_load_literal(enum reg to)
{
    emit_setting(OP_LOAD_LITERAL, to);
    return emit_place() - 1;
}

const void *emit_literal(uint64_t value)
{
    emit((uint32_t)value);
    emit((uint32_t)(value >> 32));
    return emit_place() - 2;
}

static void emit_halves(enum reg to, uint64_t value)
{
    uint32_t operation = OP_MOVE_ZERO;

    for (unsigned i = 0; i < 4; i++) {
        uint32_t half = (uint16_t)(value >> 16 * i);

        if (half || (!value && !i)) {
            emit_setting(operation | i << 21 | half << 5, to);
            operation = OP_MOVE_KEEP;
        }
    }
}

void emit_constant(enum reg to, uint64_t value)
{
    int64_t pages = (int64_t)(value >> 12) - (int64_t)((uint64_t)emit_place() >> 12);

    if (value <= UINT32_MAX || pages < -(1 << 20) || pages >= 1 << 20) {
        emit_halves(to, value);
        return;
    }
    emit_setting(OP_PAGE_ADDRESS | bits_of((uint32_t)pages, 0, 2) << 29 |
                     bits_of((uint32_t)pages, 2, 19) << 5,
                 to);
    emit_add(to, to, (int64_t)(value % 4096));
}

void emit_move(enum reg to, enum reg from)
{
    if (to != from)
        emit_or(to, ZR, from);
}

void emit_add(enum reg to, enum reg from, int64_t amount)
{
    enum { SHIFTED = 1 << 22 };
    uint32_t operation = amount < 0 ? OP_SUBTRACT_NUMBER : OP_ADD_NUMBER;
    uint32_t size = (uint32_t)(amount < 0 ? -amount : amount);

    ASSERT(size < 1 << 24);
    if (size >> 12) {
        emit_setting(operation | SHIFTED | size >> 12 << 10 | (uint32_t)from << 5, to);
        from = to;
    }
    if (size % 4096 || from != to)
        emit_setting(operation | size % 4096 << 10 | (uint32_t)from << 5, to);
}

void emit_add_extended(enum reg to, enum reg base, enum reg index, unsigned extension,
                       unsigned shift)
{
    emit_setting(with_sources(OP_ADD_EXTENDED | extension << 13 | shift << 10, base, index), to);
}

void emit_subtract(enum reg to, enum reg left, enum reg right)
{
    emit_setting(with_sources(OP_SUBTRACT, left, right), to);
}

void emit_or(enum reg to, enum reg left, enum reg right)
{
    emit_setting(with_sources(OP_OR, left, right), to);
}

void emit_extract(enum reg to, enum reg from, unsigned lowest, unsigned count)
{
    emit_setting(OP_LOW_BITS | lowest << 16 | (lowest + count - 1) << 10 | (uint32_t)from << 5, to);
}

/* How many bits its distance has. */
static unsigned reach_of(uint32_t word)
{
    if ((word & 0xfc000000) == OP_JUMP)
        return 26;
    return (word & 0x7e000000) == 0x36000000 ? 14 : 19;
}

static uint32_t with_distance(uint32_t word, int64_t words)
{
    unsigned count = reach_of(word), lowest = count == 26 ? 0 : 5;

    ASSERT(signed_bits_of((uint32_t)words, 0, count) == words);
    return (word & ~(((1U << count) - 1) << lowest)) | bits_of((uint32_t)words, 0, count) << lowest;
}

uint32_t *emit_branch(uint32_t word)
{
    emit(with_distance(word, 0));
    return emit_place() - 1;
}

void emit_aim(uint32_t *instruction, const void *target)
{
    *instruction = with_distance(*instruction, (const uint32_t *)target - instruction);
}

void emit_jump(const void *target)
{
    emit(jump_word(emit_place(), target));
}

void land_here(uint32_t *branch)
{
    emit_aim(branch, emit_place());
    forget_scratch();
}
