/*
 * The form of an instruction: all that follows from its opcode, prefixes and ModRM byte. The build
 * asks Zydis about every encoding (make_forms.c), and the decoder looks the answers up.
 */
#pragma once

#include <stdint.h>

#include "translator/x86/dataflow.h"

/* In the order of their encoding. */
enum reg { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, NO_REG };

enum kind {
    KIND_UNKNOWN,
    KIND_PLAIN,
    KIND_CONDITIONAL,
    KIND_LOOP, /* loop, loope, loopne and jrcxz, which have only an 8-bit displacement */
    KIND_JUMP,
    KIND_CALL,
    KIND_INDIRECT_JUMP,
    KIND_INDIRECT_CALL,
    KIND_RETURN,
    KIND_TRAP, /* it raises a signal, so what follows it may not be code */
    KIND_SYSCALL,
    KIND_CPUID,
    KIND_XGETBV,
    KIND_REQUEST,     /* the last instruction of a request to the simulator */
    KIND_USES_GS,     /* the engine keeps %gs for itself */
    KIND_UNSUPPORTED, /* far branches, 32-bit system calls and transactions */
};

enum trait {
    TRAIT_LOADS = 1 << 0,
    TRAIT_STORES = 1 << 1,
    TRAIT_READS_OPERAND = 1 << 2, /* the memory operand that its bytes name */
    TRAIT_WRITES_OPERAND = 1 << 3,
    TRAIT_SETS_FLAGS = 1 << 4,    /* all six, without reading any */
    TRAIT_COMPARES = 1 << 5,      /* it changes nothing but the flags */
    TRAIT_ZERO_IS_EQUAL = 1 << 6, /* a result of zero leaves the flags as `cmp %eax, %eax` does */
    TRAIT_SETS_REG = 1 << 7,      /* a move that replaces the whole register in ModRM's reg */
    TRAIT_SETS_RM = 1 << 8,       /* the same for ModRM's rm, or the register in the opcode */
    TRAIT_REG_IN_OPCODE = 1 << 9,
    TRAIT_ABSOLUTE = 1 << 10, /* a whole address follows the opcode */
    TRAIT_STRING = 1 << 11,   /* rep repeats it */
    TRAIT_FMA = 1 << 12,
    TRAIT_VECTOR_INDEX = 1 << 13, /* a gather or a scatter */
    TRAIT_WIDE_INDEX = 1 << 14,   /* whose indices have 64 bits */
    TRAIT_PUSHES_FLAGS = 1 << 15,
};

/* Memory that an instruction reaches through a register that its bytes do not name. */
struct implied_access {
    uint8_t size; /* 0 for none */
    uint8_t base, is_store;
};

enum { MAX_ACCESS_SIZE = 128 };

struct form {
    uint16_t traits;
    uint16_t implied_registers; /* a bit for each */
    uint8_t kind;
    uint8_t immediate_size;
    uint8_t operand_size;       /* of the memory operand, in bytes, up to MAX_ACCESS_SIZE */
    uint8_t displacement_scale; /* EVEX multiplies an 8-bit displacement by this */
    uint8_t arithmetic;         /* the sim_quantity that counts it, if `operations` is not 0 */
    uint8_t operations;
    uint8_t lanes; /* of a gather or a scatter */
    uint8_t padding;
    struct implied_access implied[2];
    struct dataflow dataflow;
};

/*
 * A slot is an opcode in one map under one choice of prefixes. It leads to a row, which has a form
 * for each ModRM byte that can make a difference.
 */
enum {
    LEGACY_MAPS = 4,
    VEX_MAPS = 11, /* 8 to 10 are AMD's XOP */
    EVEX_MAPS = 8,
    FIRST_VEX_SLOT = LEGACY_MAPS * 12 * 256,
    FIRST_EVEX_SLOT = FIRST_VEX_SLOT + VEX_MAPS * 16 * 256,
    SLOTS = FIRST_EVEX_SLOT + EVEX_MAPS * 64 * 256,
    COLUMNS = 8 + 64,
};

struct form_row {
    uint16_t has_modrm;
    uint16_t forms[COLUMNS];
};

/* `repeat` is 0 for no such prefix, 1 for F3 and 2 for F2. */
static inline unsigned legacy_slot(unsigned map, unsigned repeat, unsigned has_66, unsigned w)
{
    return (((map * 3 + repeat) * 2 + has_66) * 2 + w) * 256;
}

static inline unsigned vex_slot(unsigned map, unsigned pp, unsigned w, unsigned length)
{
    return FIRST_VEX_SLOT + (((map * 4 + pp) * 2 + w) * 2 + length) * 256;
}

/* `length_and_b` is the three bits L'Lb. */
static inline unsigned evex_slot(unsigned map, unsigned pp, unsigned w, unsigned length_and_b)
{
    return FIRST_EVEX_SLOT + (((map * 4 + pp) * 2 + w) * 8 + length_and_b) * 256;
}

static inline unsigned column_of(unsigned modrm)
{
    return modrm >= 0xc0 ? 8 + (modrm & 63) : modrm >> 3 & 7;
}

extern const struct form forms[]; /* the first is KIND_UNKNOWN */
extern const struct form_row form_rows[];
extern const uint16_t form_slots[SLOTS];
