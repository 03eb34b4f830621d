#include "translator/x86/emit.h"

enum opcode {
    OP_COMPARE_REGISTERS = 0x39,
    OP_ADD_TO_AL = 0x04,
    OP_POP = 0x58,
    OP_LOAD_SIGNED = 0x63,
    OP_PUSH_CONSTANT = 0x68,
    OP_SHORT_BRANCH = 0x70,
    OP_ARITHMETIC_8 = 0x80,
    OP_ARITHMETIC = 0x81,
    OP_ARITHMETIC_SMALL = 0x83,
    OP_STORE = 0x89,
    OP_LOAD = 0x8b,
    OP_LEA = 0x8d,
    OP_SAHF = 0x9e,
    OP_LAHF = 0x9f,
    OP_CONSTANT = 0xb8,
    OP_STORE_CONSTANT = 0xc7,
    OP_LOOP = 0xe2,
    OP_JRCXZ = 0xe3,
    OP_JUMP = 0xe9,
    OP_SHORT_JUMP = 0xeb,
    OP_UNARY = 0xf7,
    OP_INDIRECT = 0xff,
    OP_STORE_VECTOR = 0x7f,
    OP_PREFETCH = 0x0f18,
    OP_BRANCH = 0x0f80,
    OP_SET_IF_OVERFLOW = 0x0f90,
    OP_LOAD_BYTE = 0x0fb6,
    OP_BSWAP = 0x0fc8,
};

/* What ModRM's reg field selects, under the opcodes that it extends. */
enum {
    DO_ADD = 0,
    DO_INCREMENT = 0,
    DO_PREFETCH = 1,
    DO_NOT = 2,
    DO_JUMP = 4,
    DO_PUSH = 6,
    DO_COMPARE = 7
};

enum { PREFIX_16_BITS = 0x66, REX = 0x40, MODRM_RIP = 0x05, MODRM_SIB = 0x04, SIB_ABSOLUTE = 0x25 };

/* A CPU fetches code in aligned blocks of this size, so it sees all of a change to one, or none. */
enum { FETCH_BLOCK = 32 };

static const uint8_t nops[][16] = {{0},
                                   {0x90},
                                   {0x66, 0x90},
                                   {0x0f, 0x1f, 0x00},
                                   {0x0f, 0x1f, 0x40, 0x00},
                                   {0x0f, 0x1f, 0x44, 0x00, 0x00}};

static inline void put(struct code *c, uint64_t value, unsigned size)
{
    __builtin_memcpy(c->at, &value, sizeof(value));
    c->at += size;
}

static inline void put_opcode(struct code *c, unsigned rex, unsigned opcode)
{
    if (rex)
        put(c, REX | rex, 1);
    if (opcode > 0xff)
        put(c, opcode >> 8, 1);
    put(c, opcode, 1);
}

static inline unsigned high_bit(unsigned reg, unsigned bit)
{
    return reg & 8 ? bit : 0;
}

static inline void put_address(struct code *c, unsigned reg, struct address a)
{
    unsigned sib = a.shift << 6 | (a.index == NO_REG ? RSP : a.index & 7) << 3;
    unsigned modrm = (reg & 7) << 3, size = 4;

    if (a.base == NO_REG) {
        put(c, modrm | MODRM_SIB | (sib | RBP) << 8, 2);
        put(c, (uint64_t)a.displacement, size);
        return;
    }
    if (a.displacement == (int8_t)a.displacement)
        size = a.displacement || (a.base & 7) == RBP;
    modrm |= size == 4 ? 0x80 : size << 6;
    if (a.index != NO_REG || (a.base & 7) == RSP)
        put(c, modrm | MODRM_SIB | (sib | (a.base & 7)) << 8, 2);
    else
        put(c, modrm | (a.base & 7), 1);
    put(c, (uint64_t)a.displacement, size);
}

/*
 * AMD's Zen forwards a store to a later load at once, but takes 7 cycles if their address is
 * absolute. So a field of the thread is addressed relative to %eip. That sum wraps at 32 bits, and
 * can thus give any offset from %gs, in as many bytes as the absolute form.
 */
static inline void with_immediate(struct code *c, unsigned rex, unsigned opcode, unsigned reg,
                                  struct address a, uint32_t immediate, unsigned size)
{
    bool is_field = a.segment == PREFIX_GS && a.base == NO_REG && a.index == NO_REG;

    if (a.segment)
        put(c, a.segment, 1);
    if (a.is_short || is_field)
        put(c, PREFIX_SHORT_ADDRESS, 1);
    put_opcode(c, rex | high_bit(reg, REX_R) | high_bit(a.index, REX_X) | high_bit(a.base, REX_B),
               opcode);
    if (is_field) {
        put(c, (reg & 7) << 3 | MODRM_RIP, 1);
        put(c, (uint64_t)a.displacement - (uint64_t)(c->at + 4 + size), 4);
    } else {
        put_address(c, reg, a);
    }
    put(c, immediate, size);
}

static inline void with_memory(struct code *c, unsigned rex, unsigned opcode, unsigned reg,
                               struct address a)
{
    with_immediate(c, rex, opcode, reg, a, 0, 0);
}

static void with_register(struct code *c, unsigned rex, unsigned opcode, unsigned reg, unsigned rm)
{
    put_opcode(c, rex | high_bit(reg, REX_R) | high_bit(rm, REX_B), opcode);
    put(c, 0xc0 | (reg & 7) << 3 | (rm & 7), 1);
}

static void with_register_in_opcode(struct code *c, unsigned rex, unsigned opcode, unsigned reg)
{
    put_opcode(c, rex | high_bit(reg, REX_B), opcode + (reg & 7));
}

static void put_distance(struct code *c, const void *target, unsigned size)
{
    put(c, (uint64_t)((const uint8_t *)target - (c->at + size)), size);
}

void emit_load(struct code *c, enum reg to, struct address from)
{
    with_memory(c, REX_W, OP_LOAD, to, from);
}

void emit_load_signed_32(struct code *c, enum reg to, struct address from)
{
    with_memory(c, REX_W, OP_LOAD_SIGNED, to, from);
}

void emit_load_byte(struct code *c, enum reg to, struct address from)
{
    with_memory(c, 0, OP_LOAD_BYTE, to, from);
}

void emit_load_16(struct code *c, enum reg to, struct address from)
{
    put(c, PREFIX_16_BITS, 1);
    with_memory(c, 0, OP_LOAD, to, from);
}

void emit_store(struct code *c, struct address to, enum reg from)
{
    with_memory(c, REX_W, OP_STORE, from, to);
}

void emit_store_32(struct code *c, struct address to, uint32_t value)
{
    with_immediate(c, 0, OP_STORE_CONSTANT, 0, to, value, 4);
}

void emit_store_64(struct code *c, struct address to, int32_t value)
{
    with_immediate(c, REX_W, OP_STORE_CONSTANT, 0, to, (uint32_t)value, 4);
}

/* vmovdqu, or vmovdqu32 where only EVEX can name the register. `to` has no registers. */
void emit_store_vector(struct code *c, struct address to, unsigned number, unsigned size)
{
    unsigned not_r = number & 8 ? 0 : 0x80, length = size / 32;

    put(c, to.segment, 1);
    if (number < 16 && size < 64) {
        put(c, 0xc5, 1);
        put(c, not_r | 0x7a | length << 2, 1);
    } else {
        put(c, 0x62, 1);
        put(c, not_r | 0x61 | (number & 16 ? 0 : 0x10), 1);
        put(c, 0x7e, 1);
        put(c, 0x08 | length << 5, 1);
    }
    put(c, OP_STORE_VECTOR, 1);
    put_address(c, number, to);
}

void emit_lea(struct code *c, enum reg to, struct address address)
{
    with_memory(c, REX_W, OP_LEA, to, address);
}

void emit_move(struct code *c, enum reg to, enum reg from)
{
    with_register(c, REX_W, OP_LOAD, to, from);
}

void emit_move_16(struct code *c, enum reg to, enum reg from)
{
    put(c, PREFIX_16_BITS, 1);
    with_register(c, 0, OP_LOAD, to, from);
}

void emit_clear_16(struct code *c, enum reg reg)
{
    put(c, PREFIX_16_BITS, 1);
    with_register_in_opcode(c, 0, OP_CONSTANT, reg);
    put(c, 0, 2);
}

void emit_constant(struct code *c, enum reg to, uint64_t value)
{
    int64_t distance = (int64_t)(value - (uint64_t)(c->at + 7));

    if (value > UINT32_MAX && fits_32_bits(distance)) {
        put_opcode(c, REX_W | high_bit(to, REX_R), OP_LEA);
        put(c, (to & 7) << 3 | MODRM_RIP, 1);
        put(c, (uint64_t)distance, 4);
        return;
    }
    with_register_in_opcode(c, value > UINT32_MAX ? REX_W : 0, OP_CONSTANT, to);
    put(c, value, value > UINT32_MAX ? 8 : 4);
}

void emit_not(struct code *c, enum reg reg)
{
    with_register(c, REX_W, OP_UNARY, DO_NOT, reg);
}

void emit_sign_of_rcx(struct code *c)
{
    with_register_in_opcode(c, REX_W, OP_BSWAP, RCX);
    with_register(c, 0, OP_LOAD_BYTE, RCX, RCX);
}

void emit_push_32(struct code *c, int32_t value)
{
    put(c, OP_PUSH_CONSTANT, 1);
    put(c, (uint32_t)value, 4);
}

void emit_push_from(struct code *c, const void *near_address)
{
    put(c, OP_INDIRECT, 1);
    put(c, DO_PUSH << 3 | MODRM_RIP, 1);
    put_distance(c, near_address, 4);
}

void emit_prefetch(struct code *c, const void *near_address)
{
    put_opcode(c, 0, OP_PREFETCH);
    put(c, DO_PREFETCH << 3 | MODRM_RIP, 1);
    put_distance(c, near_address, 4);
}

void emit_pop(struct code *c, enum reg reg)
{
    with_register_in_opcode(c, 0, OP_POP, reg);
}

void emit_borrow_pair(struct code *c)
{
    emit_store(c, at_spill(SPILL_RAX), RAX);
    emit_store(c, at_spill(SPILL_RCX), RCX);
}

void emit_return_pair(struct code *c)
{
    emit_load(c, RAX, at_spill(SPILL_RAX));
    emit_load(c, RCX, at_spill(SPILL_RCX));
}

void emit_add(struct code *c, struct address to, int32_t amount)
{
    bool is_small = amount == (int8_t)amount;

    if (amount == 1) {
        with_memory(c, REX_W, OP_INDIRECT, DO_INCREMENT, to);
        return;
    }
    with_immediate(c, REX_W, is_small ? OP_ARITHMETIC_SMALL : OP_ARITHMETIC, DO_ADD, to,
                   (uint32_t)amount, is_small ? 1 : 4);
}

void emit_compare(struct code *c, struct address left, uint32_t right, unsigned size)
{
    if (size == 2)
        put(c, PREFIX_16_BITS, 1);
    with_immediate(c, 0, size == 1 ? OP_ARITHMETIC_8 : OP_ARITHMETIC, DO_COMPARE, left, right,
                   size);
}

void emit_compare_equal(struct code *c)
{
    with_register(c, 0, OP_COMPARE_REGISTERS, RSP, RSP);
}

void emit_save_flags(struct code *c)
{
    put(c, OP_LAHF, 1);
    with_register(c, 0, OP_SET_IF_OVERFLOW, 0, RAX);
}

/* The addition overflows if %al is 1. sahf then sets the other five. */
void emit_restore_flags(struct code *c)
{
    put(c, OP_ADD_TO_AL, 1);
    put(c, INT8_MAX, 1);
    put(c, OP_SAHF, 1);
}

static void long_jump(struct code *c, enum condition condition, const uint8_t *target)
{
    put_opcode(c, 0, condition == ALWAYS ? OP_JUMP : OP_BRANCH + condition);
    put_distance(c, target, 4);
}

void emit_jump(struct code *c, enum condition condition, const uint8_t *target)
{
    int64_t distance = target - (c->at + 2);

    if (distance != (int8_t)distance) {
        long_jump(c, condition, target);
        return;
    }
    put(c, condition == ALWAYS ? OP_SHORT_JUMP : OP_SHORT_BRANCH + condition, 1);
    put_distance(c, target, 1);
}

/* All five bytes of a jump can change, but only the last four of a conditional one. */
uint8_t *emit_patchable_jump(struct code *c, enum condition condition, const uint8_t *target)
{
    unsigned fixed = condition == ALWAYS ? 0 : 2, changing = condition == ALWAYS ? 5 : 4;
    unsigned room = FETCH_BLOCK - ((uint64_t)c->at + fixed) % FETCH_BLOCK;

    if (room < changing)
        emit_bytes(c, nops[room], room);
    long_jump(c, condition, target);
    return c->at;
}

void arch_patch_jump(uint8_t *end, bool is_conditional, const uint8_t *target)
{
    unsigned size = is_conditional ? 4 : 5;
    uint8_t *start = end - size;
    uint64_t bytes = (uint32_t)(target - end);

    /* A trace that logs has a jump before its entry. A nop can take those bytes as its operand. */
    static const uint8_t nop_over_jump[8] = {0x66, 0x2e, 0x0f, 0x1f, 0x84};

    if (!is_conditional && target == end)
        __builtin_memcpy(&bytes, nops[size], sizeof(bytes));
    else if (!is_conditional && target == end + size)
        __builtin_memcpy(&bytes, nop_over_jump, sizeof(bytes));
    else if (!is_conditional)
        bytes = bytes << 8 | OP_JUMP;

    /* One store of eight bytes, moved back if need be to stay within the block. */
    unsigned room = FETCH_BLOCK - (uint64_t)start % FETCH_BLOCK, back = room < 8 ? 8 - room : 0;
    uint64_t mask = ((UINT64_C(1) << 8 * size) - 1) << 8 * back, word;

    __builtin_memcpy(&word, start - back, sizeof(word));
    word = (word & ~mask) | bytes << 8 * back;
    __asm__ volatile("movq %1, (%0)" : : "r"(start - back), "r"(word) : "memory");
}

void emit_far_jump(struct code *c, uint64_t target)
{
    /* The address is aligned, in case the program has asked for faults on any that is not. */
    unsigned gap = -(uint64_t)(c->at + 6) % 8;

    put(c, OP_INDIRECT, 1);
    put(c, DO_JUMP << 3 | MODRM_RIP, 1);
    put(c, gap, 4);
    put(c, 0, gap);
    put(c, target, 8);
}

void emit_jump_through(struct code *c, struct address address)
{
    with_memory(c, 0, OP_INDIRECT, DO_JUMP, address);
}

void emit_jump_if_rcx_zero(struct code *c, const uint8_t *near_target)
{
    put(c, OP_JRCXZ, 1);
    put_distance(c, near_target, 1);
}

void emit_loop(struct code *c, const uint8_t *near_target)
{
    put(c, OP_LOOP, 1);
    put_distance(c, near_target, 1);
}

/* These two reach only 127 bytes. They lead to a jump, which is otherwise the operand of a nop. */
static void far_branch(struct code *c, unsigned opcode, const uint8_t *target)
{
    static const uint8_t start_of_nop[16] = {0x0f, 0x1f, 0x84};

    put(c, opcode | 3 << 8, 2);
    emit_bytes(c, start_of_nop, 3);
    long_jump(c, ALWAYS, target);
}

void emit_far_jump_if_rcx_zero(struct code *c, const uint8_t *target)
{
    far_branch(c, OP_JRCXZ, target);
}

void emit_far_loop(struct code *c, const uint8_t *target)
{
    far_branch(c, OP_LOOP, target);
}

static uint8_t *skip_with(struct code *c, unsigned opcode)
{
    put(c, opcode, 2);
    return c->at;
}

uint8_t *emit_skip(struct code *c)
{
    return skip_with(c, OP_SHORT_JUMP);
}

uint8_t *emit_skip_if_rcx_zero(struct code *c)
{
    return skip_with(c, OP_JRCXZ);
}

uint8_t *emit_skip_like(struct code *c, const struct instruction *in)
{
    if (in->address.is_short)
        put(c, PREFIX_SHORT_ADDRESS, 1);
    return skip_with(c, in->opcode);
}

void land_here(const struct code *c, uint8_t *skip)
{
    skip[-1] = (uint8_t)(c->at - skip);
}

/* Copies it with other bytes for its ModRM and displacement. */
static void copy_with(struct code *c, const struct instruction *in, unsigned modrm, bool has_sib,
                      int64_t displacement)
{
    unsigned rest = in->modrm_at + 5;

    emit_bytes(c, in->bytes, in->modrm_at);
    put(c, (in->bytes[in->modrm_at] & 0x38) | modrm, 1);
    if (has_sib)
        put(c, SIB_ABSOLUTE, 1);
    put(c, (uint64_t)displacement, 4);
    emit_bytes(c, in->bytes + rest, in->length - rest);
}

/* It keeps the instruction's REX.B, so that no prefix has to change. */
static enum reg unused_base(const struct instruction *in)
{
    static const enum reg choices[] = {RSI, RDI, RBP};
    unsigned high = in->rex & REX_B ? 8 : 0, i = 0;

    while (i + 1 < ARRAY_SIZE(choices) && in->registers >> (choices[i] + high) & 1)
        i++;
    return choices[i] + high;
}

enum reg emit_copy(struct code *c, const struct instruction *in)
{
    int64_t target = in->address.displacement;
    int64_t distance = target - (int64_t)(c->at + in->length);

    if (!in->is_rip_relative) {
        emit_bytes(c, in->bytes, in->length);
    } else if (fits_32_bits(distance)) {
        copy_with(c, in, MODRM_RIP, false, distance);
    } else if (in->traits & TRAIT_SETS_REG && in->rex & REX_W) {
        emit_constant(c, in->reg, (uint64_t)target);
    } else if (fits_32_bits(target) && !(in->rex & REX_X) && in->length < MAX_LENGTH) {
        copy_with(c, in, MODRM_SIB, true, target);
    } else {
        enum reg base = unused_base(in);

        emit_store(c, at_spill(SPILL_SCRATCH), base);
        emit_constant(c, base, (uint64_t)target);
        copy_with(c, in, 0x80 | (base & 7), false, 0);
        emit_load(c, base, at_spill(SPILL_SCRATCH));
        return base;
    }
    return NO_REG;
}
