#include "translator/arm64/decode.h"

#include "sys/sim_protocol.h"
#include "translator/arm64/encodings.h"

enum { ZERO_BLOCK_SIZE = 64, EXTENSION_NONE = 3 };

/* A type is one of the flows, or else one of these. */
enum {
    TYPE_LOAD = FLOWS,
    TYPE_STORE,
    TYPE_UPDATE,
    FIRST_ARITHMETIC_TYPE, /* plus twice an enum shape, and 1 for a fused multiply-add */
};

enum shape { ONE_SINGLE, ONE_DOUBLE, TWO_SINGLES, TWO_DOUBLES, FOUR_SINGLES };

#define ARITHMETIC(shape, quantity, lanes)                                                         \
    [FIRST_ARITHMETIC_TYPE + 2 * (shape)] = {FLOW_NEXT, .arithmetic = (quantity),                  \
                                             .operations = (lanes)},                               \
    {                                                                                              \
        FLOW_NEXT, .is_fma = true, .arithmetic = (quantity), .operations = 2 * (lanes)             \
    }

const struct instruction_type instruction_types[] = {
    [FLOW_NEXT] = {FLOW_NEXT},
    [FLOW_CONDITIONAL] = {FLOW_CONDITIONAL},
    [FLOW_JUMP] = {FLOW_JUMP},
    [FLOW_CALL] = {FLOW_CALL},
    [FLOW_INDIRECT_JUMP] = {FLOW_INDIRECT_JUMP},
    [FLOW_INDIRECT_CALL] = {FLOW_INDIRECT_CALL},
    [FLOW_RETURN] = {FLOW_RETURN},
    [TYPE_LOAD] = {FLOW_NEXT, .loads = true},
    [TYPE_STORE] = {FLOW_NEXT, .stores = true},
    [TYPE_UPDATE] = {FLOW_NEXT, .loads = true, .stores = true},
    ARITHMETIC(ONE_SINGLE, SIM_SCALAR_SINGLE, 1),
    ARITHMETIC(ONE_DOUBLE, SIM_SCALAR_DOUBLE, 1),
    ARITHMETIC(TWO_SINGLES, SIM_PACKED_SINGLE, 2),
    ARITHMETIC(TWO_DOUBLES, SIM_PACKED_DOUBLE, 2),
    ARITHMETIC(FOUR_SINGLES, SIM_PACKED_SINGLE, 4),
};

static void add_role(struct instruction *in, unsigned number, char role)
{
    in->reads |= role == 'r' || role == 'u' ? register_bit(number) : 0;
    in->writes |= role == 'w' || role == 'u' ? register_bit(number) : 0;
    in->vector_reads |= role == 'R' || role == 'U' ? 1U << number % 32 : 0;
    in->vector_writes |= role == 'W' || role == 'U' ? 1U << number % 32 : 0;
}

static void add_traits(struct instruction *in, unsigned traits)
{
    const uint32_t pair = register_bit(X16) | register_bit(X17);

    in->reads_flags = traits & TRAIT_READS_FLAGS;
    in->writes_flags =
        traits & TRAIT_WRITES_FLAGS || (traits & TRAIT_MAY_WRITE_FLAGS && bits_of(in->word, 29, 1));
    in->reads |= (traits & TRAIT_READS_X30 ? register_bit(X30) : 0) |
                 (traits & TRAIT_USES_X16_X17 ? pair : 0);
    in->writes |= (traits & TRAIT_WRITES_X30 ? register_bit(X30) : 0) |
                  (traits & TRAIT_USES_X16_X17 ? pair : 0);
}

static void set_access(struct instruction *in, unsigned size, bool loads, bool stores)
{
    in->access.size = (uint8_t)size;
    in->access.base = field_of(in->word, FIELD_N);
    in->access.loads = loads;
    in->access.stores = stores;
}

/* Adds a register that the access loads or stores. */
static void transfer(struct instruction *in, unsigned number)
{
    bool is_vector = bits_of(in->word, 26, 1);

    if (in->access.loads)
        add_role(in, number, is_vector ? 'W' : 'w');
    if (in->access.stores)
        add_role(in, number, is_vector ? 'R' : 'r');
}

/* Returns the logarithm of the size. */
static unsigned decode_one_register(struct instruction *in)
{
    unsigned scale = bits_of(in->word, 30, 2), operation = bits_of(in->word, 22, 2);

    if (bits_of(in->word, 26, 1)) {
        scale = operation & 2 ? 4 : scale;
        operation &= 1;
    }
    in->access.is_prefetch = scale == 3 && operation == 2;
    set_access(in, 1U << scale, operation && !in->access.is_prefetch, !operation);
    transfer(in, field_of(in->word, FIELD_D));
    return scale;
}

static void decode_register_offset(struct instruction *in)
{
    unsigned scale = decode_one_register(in);

    in->access.index = field_of(in->word, FIELD_M);
    in->access.extension = (uint8_t)bits_of(in->word, 13, 3);
    in->access.shift = (uint8_t)(bits_of(in->word, 12, 1) * scale);
}

static void decode_literal(struct instruction *in)
{
    unsigned operation = bits_of(in->word, 30, 2);
    bool is_vector = bits_of(in->word, 26, 1);

    in->access.is_prefetch = operation == 3;
    set_access(in, 4U << (is_vector ? operation : operation & 1), operation != 3, false);
    in->access.base = NO_REG;
    transfer(in, field_of(in->word, FIELD_D));
}

static void decode_pair(struct instruction *in)
{
    unsigned width = bits_of(in->word, 30, 2), mode = bits_of(in->word, 23, 2);
    unsigned size = 4U << (bits_of(in->word, 26, 1) ? width : width >> 1);
    bool loads = bits_of(in->word, 22, 1), is_added_after = mode == 1;

    set_access(in, 2 * size, loads, !loads);
    in->access.offset = is_added_after ? 0 : (int32_t)(signed_bits_of(in->word, 15, 7) * size);
    in->access.moves_base = mode & 1;
    transfer(in, field_of(in->word, FIELD_D));
    transfer(in, field_of(in->word, FIELD_A));
}

/* An access to `count` vector registers in a row, with `size` bytes for each. */
static void decode_vector_list(struct instruction *in, unsigned count, unsigned size)
{
    bool loads = bits_of(in->word, 22, 1);

    set_access(in, count * size, loads, !loads);
    for (unsigned i = 0; i < count; i++)
        transfer(in, field_of(in->word, FIELD_D) + i);
    in->access.moves_base = bits_of(in->word, 23, 1);
    if (in->access.moves_base)
        add_role(in, field_of(in->word, FIELD_M), 'r');
}

static void decode_structures(struct instruction *in)
{
    static const uint8_t counts[16] = {4, 1, 4, 1, 3, 1, 3, 1, 2, 1, 2, 1, 1, 1, 1, 1};

    decode_vector_list(in, counts[bits_of(in->word, 12, 4)], 8U << bits_of(in->word, 30, 1));
}

static void decode_lanes(struct instruction *in)
{
    unsigned count = 2 * bits_of(in->word, 13, 1) + bits_of(in->word, 21, 1) + 1;
    unsigned scale = bits_of(in->word, 14, 2), size = bits_of(in->word, 10, 2);
    bool fills_all = scale == 3;

    if (scale >= 2)
        scale = fills_all ? size : 2 + (size & 1);
    decode_vector_list(in, count, 1U << scale);
    in->vector_reads |= fills_all ? 0 : in->vector_writes;
}

static void decode_base_only(struct instruction *in, enum format format)
{
    bool is_update = format == FORMAT_UPDATE || format == FORMAT_UPDATE_PAIR;
    bool is_load = format == FORMAT_LOAD || format == FORMAT_LOAD_PAIR;
    bool is_pair =
        format == FORMAT_LOAD_PAIR || format == FORMAT_STORE_PAIR || format == FORMAT_UPDATE_PAIR;

    set_access(in, is_pair ? 8U << bits_of(in->word, 30, 1) : 1U << bits_of(in->word, 30, 2),
               is_load || is_update, !is_load);
    if (format == FORMAT_UPDATE_PAIR) {
        add_role(in, field_of(in->word, FIELD_D) + 1, 'r');
        add_role(in, field_of(in->word, FIELD_M) + 1, 'u');
    }
}

static void decode_access(struct instruction *in, enum format format)
{
    uint32_t word = in->word;

    switch (format) {
    case FORMAT_SCALED:
        in->access.offset = (int32_t)(bits_of(word, 10, 12) << decode_one_register(in));
        break;
    case FORMAT_UNSCALED:
    case FORMAT_INDEXED:
        decode_one_register(in);
        in->access.moves_base = format == FORMAT_INDEXED;
        if (!in->access.moves_base || bits_of(word, 11, 1))
            in->access.offset = (int32_t)signed_bits_of(word, 12, 9);
        break;
    case FORMAT_REGISTER:
        decode_register_offset(in);
        break;
    case FORMAT_SIGNED_BASE:
        set_access(in, sizeof(uint64_t), true, false);
        in->access.offset = 8 * ((int32_t)bits_of(word, 12, 9) - (bits_of(word, 22, 1) ? 512 : 0));
        in->access.moves_base = bits_of(word, 11, 1);
        break;
    case FORMAT_PAIR:
        decode_pair(in);
        break;
    case FORMAT_STRUCTURES:
        decode_structures(in);
        break;
    case FORMAT_LANES:
        decode_lanes(in);
        break;
    case FORMAT_ZERO_BLOCK:
        set_access(in, ZERO_BLOCK_SIZE, false, true);
        in->access.base = field_of(word, FIELD_D);
        break;
    default:
        decode_base_only(in, format);
    }
}

static uint64_t target_of(uint64_t pc, uint32_t word, enum format format)
{
    if (format == FORMAT_RELATIVE_26)
        return pc + (uint64_t)signed_bits_of(word, 0, 26) * INSTRUCTION_SIZE;
    if (format == FORMAT_RELATIVE_14)
        return pc + (uint64_t)signed_bits_of(word, 5, 14) * INSTRUCTION_SIZE;

    uint64_t distance = (uint64_t)signed_bits_of(word, 5, 19) * INSTRUCTION_SIZE;

    if (format != FORMAT_ADDRESS)
        return pc + distance;
    distance += bits_of(word, 29, 2);
    return bits_of(word, 31, 1) ? ((pc >> 12) + distance) << 12 : pc + distance;
}

/* Half precision is not counted, as there is no quantity for it. */
static uint16_t arithmetic_type(uint32_t word, bool is_fma)
{
    bool is_scalar = bits_of(word, 28, 1), is_wide = bits_of(word, 30, 1);
    enum shape shape = bits_of(word, 22, 1) ? ONE_DOUBLE : ONE_SINGLE;

    if (is_scalar && !is_wide && bits_of(word, 23, 1))
        return FLOW_NEXT;
    if (!is_scalar)
        shape = shape == ONE_DOUBLE ? TWO_DOUBLES : (is_wide ? FOUR_SINGLES : TWO_SINGLES);
    return (uint16_t)(FIRST_ARITHMETIC_TYPE + 2 * shape + is_fma);
}

static uint16_t type_of(const struct instruction *in, unsigned traits)
{
    if (in->kind >= KIND_CONDITIONAL)
        return (uint16_t)(FLOW_CONDITIONAL + (in->kind - KIND_CONDITIONAL));
    if (traits & TRAIT_ARITHMETIC)
        return arithmetic_type(in->word, traits & TRAIT_FMA);
    if (in->access.stores)
        return in->access.loads ? TYPE_UPDATE : TYPE_STORE;
    return in->access.loads ? TYPE_LOAD : FLOW_NEXT;
}

struct instruction decode(uint64_t pc, uint32_t word)
{
    const struct encoding *encoding = encoding_of(word);
    struct instruction in = {.pc = pc,
                             .word = word,
                             .kind = encoding->kind,
                             .class = encoding->class,
                             .access = {.base = NO_REG, .index = NO_REG, EXTENSION_NONE}};

    for (enum field field = 0; encoding->roles[field]; field++)
        add_role(&in, field_of(word, field), encoding->roles[field]);
    if (encoding->traits)
        add_traits(&in, encoding->traits);
    if (encoding->format && encoding->format <= FORMAT_LITERAL)
        in.target = target_of(pc, word, encoding->format);
    if (encoding->format == FORMAT_LITERAL)
        decode_literal(&in);
    else if (encoding->format > FORMAT_LITERAL)
        decode_access(&in, encoding->format);
    in.type = type_of(&in, encoding->traits);
    return in;
}
