/* What translating, counting and the models need to know of an instruction. */
#pragma once

#include "core_table.h"
#include "translator/base/instruction_type.h"

/* The number 31 is the stack pointer in an address, and in most other places reads as zero. */
enum reg { X0 = 0, X16 = 16, X17, X18, X28 = 28, X29, X30, SP, ZR = SP, NO_REG };

enum { INSTRUCTION_SIZE = 4 };

enum kind {
    KIND_UNKNOWN,
    KIND_SCALABLE, /* of SVE or SME */
    KIND_PLAIN,
    KIND_ADDRESS, /* adr and adrp */
    KIND_LOAD_LITERAL,
    KIND_LOAD_EXCLUSIVE,
    KIND_STORE_EXCLUSIVE,
    KIND_CLEAR_EXCLUSIVE,
    KIND_READ_SYSTEM, /* mrs */
    KIND_PAUSE,       /* yield and wfe */
    KIND_SYNCHRONIZE, /* isb, from which on changed code must be seen */
    KIND_TRAP,        /* it raises a signal, so what follows it may not be code */
    KIND_SYSCALL,
    KIND_REQUEST, /* the last instruction of a request to the simulator */
    KIND_CONDITIONAL,
    KIND_JUMP,
    KIND_CALL,
    KIND_INDIRECT_JUMP,
    KIND_INDIRECT_CALL,
    KIND_RETURN,
};

/* The fields that can name a register. Loads and stores call the first Rt, and the last Rt2. */
enum field { FIELD_D, FIELD_N, FIELD_M, FIELD_A, FIELDS };

/* The memory that an instruction reaches: at `base`, plus the extended `index` or `offset`. */
struct memory_access {
    uint8_t size; /* in bytes, or 0 for none */
    uint8_t base, index;
    uint8_t extension, shift; /* of the index, as an addition encodes them */
    bool loads, stores, is_prefetch;
    bool moves_base; /* it writes the base register back */
    int32_t offset;
};

struct instruction {
    uint64_t pc;
    uint64_t target; /* of a direct branch, of adr or adrp, or of a literal */
    uint32_t word;
    enum kind kind;
    enum core_class class;
    uint16_t type; /* an index into `instruction_types` */

    /* A bit for each register below 31. The registers of the access's address are apart. */
    uint32_t reads, writes;
    uint32_t vector_reads, vector_writes;
    bool reads_flags, writes_flags;
    struct memory_access access;

    /* The rest is filled in for a trace. */
    bool is_guessed;     /* an indirect branch, which a hot trace expects to go to `target` */
    uint32_t stack_load; /* see stack_load_of() */
};

static inline unsigned bits_of(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

static inline int64_t signed_bits_of(uint32_t word, unsigned lowest, unsigned count)
{
    return (int32_t)(word << (32 - lowest - count)) >> (32 - count);
}

static inline unsigned field_position(enum field field)
{
    return (const uint8_t[FIELDS]){0, 5, 16, 10}[field];
}

static inline enum reg field_of(uint32_t word, enum field field)
{
    return bits_of(word, field_position(field), 5);
}

static inline uint32_t with_field(uint32_t word, enum field field, enum reg reg)
{
    return (word & ~(31U << field_position(field))) | (uint32_t)reg << field_position(field);
}

static inline uint32_t register_bit(enum reg reg)
{
    return reg < SP ? 1U << reg : 0;
}

/* All the general registers that it names, or uses without naming them. */
static inline uint32_t instruction_registers(const struct instruction *in)
{
    return in->reads | in->writes | register_bit(in->access.base) | register_bit(in->access.index);
}

static inline uint64_t instruction_end(const struct instruction *in)
{
    return in->pc + INSTRUCTION_SIZE;
}

static inline bool is_direct_branch(const struct instruction *in)
{
    return in->kind >= KIND_CONDITIONAL && in->kind <= KIND_CALL;
}

static inline bool is_indirect_branch(const struct instruction *in)
{
    return in->kind >= KIND_INDIRECT_JUMP;
}

/* The register that holds an indirect branch's target. retaa and retab have no field for it. */
static inline enum reg branch_register(const struct instruction *in)
{
    return (in->word & 0xfffffbff) == 0xd65f0bff ? X30 : field_of(in->word, FIELD_N);
}
