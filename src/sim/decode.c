#include "sim/decode.h"

enum map { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A };
enum prefix { PREFIX_NONE, PREFIX_66, PREFIX_F3, PREFIX_F2 };

struct opcode {
    enum map map;
    enum prefix prefix;
    bool is_vex, is_256, is_wide, has_short_addresses;
    uint8_t code;
    const uint8_t *rest;
};

static bool within(unsigned value, unsigned low, unsigned high)
{
    return value >= low && value <= high;
}

static const uint8_t *take_prefixes(const uint8_t *at, struct opcode *op)
{
    for (;; at++) {
        if (*at == 0xf2 || *at == 0xf3)
            op->prefix = *at == 0xf2 ? PREFIX_F2 : PREFIX_F3;
        else if (*at == 0x66)
            op->prefix = op->prefix ? op->prefix : PREFIX_66;
        else if (*at == 0x67)
            op->has_short_addresses = true;
        else if ((*at & 0xe7) != 0x26 && (*at & 0xfe) != 0x64 && *at != 0xf0 && *at >> 4 != 4)
            return at; /* nor a segment, lock or REX */
    }
}

static struct opcode opcode_of(const uint8_t *bytes)
{
    struct opcode op = {0};
    const uint8_t *at = take_prefixes(bytes, &op);

    if (*at == 0xc4 || *at == 0xc5) {
        bool is_long = *at++ == 0xc4;

        op.is_vex = true;
        op.map = is_long ? *at++ & 3 : MAP_0F;
        op.is_wide = is_long && *at & 0x80;
        op.is_256 = *at & 4;
        op.prefix = *at++ & 3;
    } else if (*at == 0x0f) {
        at++;
        op.map = *at == 0x38 ? MAP_0F38 : *at == 0x3a ? MAP_0F3A : MAP_0F;
        at += op.map != MAP_0F;
    }
    op.code = *at;
    op.rest = at + 1;
    return op;
}

/* The middle field of the ModRM byte, which extends some opcodes. */
static unsigned extension_of(const struct opcode *op)
{
    return *op->rest >> 3 & 7;
}

static void find_branch(const struct opcode *op, struct instruction *in)
{
    const uint8_t *rest = op->rest;
    unsigned code = op->code;

    if (op->map == MAP_0F && !op->is_vex && within(code, 0x80, 0x8f)) {
        in->branch = BRANCH_CONDITIONAL;
        in->condition = code & 15;
        in->displacement =
            (int32_t)(rest[0] | rest[1] << 8 | rest[2] << 16 | (uint32_t)rest[3] << 24);
    }
    if (op->map != MAP_PLAIN)
        return;
    if (within(code, 0x70, 0x7f) || within(code, 0xe0, 0xe3)) {
        in->branch = BRANCH_CONDITIONAL;
        in->condition = (code & 15) + (code >= 0xe0 ? CONDITION_LOOPNE : 0);
        in->displacement = rest[0] - (rest[0] & 0x80 ? 256 : 0);
        in->counts_in_ecx = op->has_short_addresses;
    } else if (code == 0xe8 || code == 0xe9 || code == 0xeb) {
        in->branch = code == 0xe8 ? BRANCH_CALL : BRANCH_JUMP;
    } else if (code == 0xc2 || code == 0xc3) {
        in->branch = BRANCH_RETURN;
    } else if (code == 0xff && within(extension_of(op), 2, 5)) {
        in->branch = extension_of(op) < 4 ? BRANCH_CALL : BRANCH_JUMP;
        in->is_indirect = true;
    }
}

/* Only those whose load Valgrind can reason away: arithmetic, logic, selection and vectors. */
static void find_memory_operand(const struct opcode *op, struct instruction *in)
{
    unsigned code = op->code;
    bool is_arithmetic =
        op->map == MAP_PLAIN &&
        ((code < 0x40 && (code & 7) < 4) || within(code, 0x80, 0x87) || within(code, 0xf6, 0xf7));
    bool is_move = op->map == MAP_PLAIN && (code == 0x63 || within(code, 0x8a, 0x8b));
    bool is_extended = op->map > MAP_0F || (op->map == MAP_0F &&
                                            (within(code, 0x10, 0x17) || within(code, 0x28, 0x2f) ||
                                             within(code, 0x40, 0x76) || code >= 0xd0));

    in->has_memory_operand = (is_arithmetic || is_move || is_extended) && *op->rest < 0xc0;
    in->modifies_memory = in->has_memory_operand && is_arithmetic;
}

static void count_lanes(const struct opcode *op, struct instruction *in, bool is_packed,
                        bool is_double, unsigned each)
{
    in->is_packed = is_packed;
    in->is_double = is_double;
    in->operations = each * (is_packed ? (op->is_256 ? 32 : 16) / (is_double ? 8 : 4) : 1);
}

/* As Intel's FP_ARITH events have it: + - * /, min, max, roots, reciprocals and dot products. */
static void find_arithmetic(const struct opcode *op, struct instruction *in)
{
    unsigned code = op->code;
    unsigned low = code & 15;

    if (op->map == MAP_PLAIN) {
        in->is_x87 = code == 0xd9 ? *op->rest == 0xfa
                                  : (code & 0xf9) == 0xd8 && !within(extension_of(op), 2, 3) &&
                                        (code != 0xda || *op->rest < 0xc0);
        in->operations = in->is_x87;
    } else if (op->map == MAP_0F) {
        if (within(code, 0x51, 0x53) || within(code, 0x58, 0x59) || within(code, 0x5c, 0x5f))
            count_lanes(op, in, op->prefix <= PREFIX_66, op->prefix & 1, 1);
        else if (within(code, 0x7c, 0x7d) || code == 0xd0)
            count_lanes(op, in, true, op->prefix == PREFIX_66, 1);
    } else if (op->map == MAP_0F38) {
        in->is_fma = op->is_vex && within(code >> 4, 9, 11) && low >= 6;
        if (in->is_fma)
            count_lanes(op, in, low < 9 || low % 2 == 0, op->is_wide, 2);
    } else {
        /* AMD's four-operand forms. */
        in->is_fma = op->is_vex && (within(code, 0x5c, 0x5f) || (code & 0xe8) == 0x68);
        if (in->is_fma || within(code, 0x40, 0x41))
            count_lanes(op, in, code < 0x60 || !(code & 2), code & 1, 2);
    }
}

struct instruction decode(const uint8_t *bytes, unsigned length)
{
    struct instruction in = {0};

    /* Valgrind gives what it cannot decode no length. */
    if (length) {
        struct opcode op = opcode_of(bytes);

        find_branch(&op, &in);
        find_memory_operand(&op, &in);
        find_arithmetic(&op, &in);
    }
    return in;
}

bool decode_is_trap(const uint8_t *bytes)
{
    struct opcode op = opcode_of(bytes);

    return op.map == MAP_0F && !op.is_vex &&
           (op.code == 0x0b || op.code == 0xb9 || op.code == 0xff);
}

bool decode_is_taken(unsigned condition, uint64_t flags, uint64_t count)
{
    bool carry = flags & 1, parity = flags >> 2 & 1, zero = flags >> 6 & 1;
    bool sign = flags >> 7 & 1, overflow = flags >> 11 & 1;
    const bool holds[] = {overflow,
                          carry,
                          zero,
                          carry || zero,
                          sign,
                          parity,
                          sign != overflow,
                          zero || sign != overflow};

    if (condition < CONDITION_LOOPNE)
        return holds[condition / 2] != (condition & 1);
    if (condition == CONDITION_RCX_ZERO)
        return !count;
    return count && (condition == CONDITION_LOOP || zero == (condition == CONDITION_LOOPE));
}
