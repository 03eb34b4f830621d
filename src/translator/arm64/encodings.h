/* The encodings of A64, in groups by the four bits that the architecture first tells them by. */
#pragma once

#include "translator/arm64/instruction.h"

/* How the size and the address of an access are encoded, or a branch's target. */
enum format {
    FORMAT_NONE,
    FORMAT_RELATIVE_26,
    FORMAT_RELATIVE_19,
    FORMAT_RELATIVE_14,
    FORMAT_ADDRESS,
    FORMAT_LITERAL,
    FORMAT_SCALED,   /* an offset of 12 bits, in units of the size */
    FORMAT_UNSCALED, /* one of 9 bits */
    FORMAT_INDEXED,  /* the same, which is added to the base before or after */
    FORMAT_REGISTER,
    FORMAT_SIGNED_BASE, /* ldraa and ldrab */
    FORMAT_PAIR,
    FORMAT_STRUCTURES, /* ld1 to ld4 and their stores, of whole vectors */
    FORMAT_LANES,      /* the same, of one lane or into all */
    /* The rest have only a base register. */
    FORMAT_LOAD,
    FORMAT_STORE,
    FORMAT_LOAD_PAIR,
    FORMAT_STORE_PAIR,
    FORMAT_UPDATE,
    FORMAT_UPDATE_PAIR,
    FORMAT_ZERO_BLOCK,
};

enum trait {
    TRAIT_READS_FLAGS = 1 << 0,
    TRAIT_WRITES_FLAGS = 1 << 1,
    TRAIT_MAY_WRITE_FLAGS = 1 << 2, /* if bit 29 is set */
    TRAIT_READS_X30 = 1 << 3,
    TRAIT_WRITES_X30 = 1 << 4,
    TRAIT_USES_X16_X17 = 1 << 5,
    TRAIT_ARITHMETIC = 1 << 6, /* on floating-point numbers */
    TRAIT_FMA = 1 << 7,
};

struct encoding {
    uint32_t mask, value;
    /*
     * A letter for each of the fields Rd, Rn, Rm and Ra. A general register is read (r), written
     * (w) or both (u), and likewise a vector register (R, W, U). Those of an access are left out.
     */
    char roles[FIELDS + 1];
    uint8_t class, traits, kind, format;
};

/* Returns the first that matches. An unknown word gets one of KIND_UNKNOWN. */
const struct encoding *encoding_of(uint32_t word);
