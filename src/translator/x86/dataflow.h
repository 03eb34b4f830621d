/* What sim-cycles needs to know of a form: its class, and which registers it reads and writes. */
#pragma once

#include <stdint.h>

/* The fields of an instruction that can name a register. */
enum field { FIELD_REG, FIELD_RM, FIELD_VVVV, FIELDS };

enum role {
    ROLE_READ = 1 << 0,
    ROLE_WRITTEN = 1 << 1,
    ROLE_VECTOR = 1 << 2,
    ROLE_MASK = 1 << 3, /* one of AVX-512's */
    ROLE_BYTE = 1 << 4,
    ROLE_X87 = 1 << 5,
};

enum effect {
    EFFECT_READS_FLAGS = 1 << 0,
    EFFECT_WRITES_FLAGS = 1 << 1,
    EFFECT_CLEARS_IF_SAME = 1 << 2, /* as xor does, so it then waits for neither source */
    EFFECT_COMPUTES_ADDRESS = 1 << 3,
    EFFECT_PREFETCHES = 1 << 4,
};

/* What it does with the top two registers of the x87's stack without naming them. */
enum x87_use {
    X87_READS_TOP = 1 << 0,
    X87_READS_SECOND = 1 << 1,
    X87_WRITES_TOP = 1 << 2, /* the new top, if it pushes */
    X87_WRITES_SECOND = 1 << 3,
    X87_PUSHES = 1 << 4,
    X87_POPS = 1 << 5,
    X87_POPS_AGAIN = 1 << 6,
    X87_EXCHANGES = 1 << 7,
};

struct dataflow {
    uint16_t implied_reads, implied_writes; /* a bit for each general register but %rsp */
    uint8_t roles[FIELDS];
    uint8_t effects;
    uint8_t class; /* an enum core_class */
    uint8_t x87;
};
