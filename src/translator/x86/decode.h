/* Splits an x86-64 instruction into its fields, and finds its form. */
#pragma once

#include <stdbool.h>

#include "translator/x86/form.h"

enum { MAX_LENGTH = 15, PREFIX_FS = 0x64, PREFIX_GS = 0x65, PREFIX_SHORT_ADDRESS = 0x67 };

/* base + (index << shift) + displacement, in the segment whose prefix is given. */
struct address {
    int64_t displacement;
    uint8_t base, index, shift, segment;
    bool is_short; /* computed in 32 bits */
};

struct instruction {
    uint8_t bytes[32]; /* room for the decoder to read past an instruction that is too long */
    uint64_t pc;
    struct address address; /* if has_address; one relative to rip is made absolute */
    int64_t immediate;      /* of a branch, an interrupt or a return */
    uint32_t stack_load;    /* see stack_load.h; the decoder does not set it */
    uint16_t form, traits;
    uint16_t registers; /* a bit for each general register that it may use */
    uint8_t kind, length, opcode, modrm_at;
    uint8_t reg, rm;
    uint8_t rex; /* the bits W, R, X and B, from whichever prefix holds them */
    bool has_address, is_rip_relative, is_repeated, is_evex;
    bool is_guessed; /* an indirect branch that is taken for a direct one; not set by the decoder */
    bool is_logged;  /* for the call graph; nor is this */
    bool has_high_index; /* under EVEX, a vector index is one of the upper 16 registers */
};

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/* Fills in the rest from `bytes` and `pc`. What is not known has KIND_UNKNOWN. */
void decode(struct instruction *in);

static inline uint64_t instruction_end(const struct instruction *in)
{
    return in->pc + in->length;
}

static inline uint64_t branch_target(const struct instruction *in)
{
    return instruction_end(in) + (uint64_t)in->immediate;
}

static inline bool instruction_is_indirect(const struct instruction *in)
{
    return in->kind >= KIND_INDIRECT_JUMP && in->kind <= KIND_RETURN;
}
