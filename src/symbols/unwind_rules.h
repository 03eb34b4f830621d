/*
 * Says for an instruction where its caller's registers are. The rules come from .eh_frame,
 * .debug_frame or Go's table, and each is worked out once and kept.
 */
#pragma once

#include "symbols/binary.h"

/* Registers have their DWARF numbers. On x86-64, the return address has a number of its own. */
#if defined(__aarch64__)
enum { REGISTER_FP = 29, REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTER_PC = 32, REGISTERS };
#else
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_PC = 16, REGISTERS };
#endif

struct registers {
    uint64_t values[REGISTERS];
    uint64_t known; /* A bit for each. */
};

/* How to find a value. The CFA is DWARF's canonical frame address: the caller's stack pointer. */
struct register_rule {
    enum { RULE_UNDEFINED, RULE_AT_CFA, RULE_EXPRESSION } kind;
    unsigned number; /* The register that the rule restores. */
    int64_t offset;  /* From the CFA. */
    const Dwarf_Op *operations;
    size_t operation_count;
};

struct unwind_rule {
    bool is_guess;        /* No table covers the code, so it is taken to keep a frame pointer. */
    bool is_signal_frame; /* The caller was interrupted, and did not make a call. */
    bool is_outermost;
    bool keeps_frame_pointer; /* The frame pointer leads to this function's caller. */

    unsigned cfa_register; /* REGISTERS if the CFA is `cfa_expression`. */
    int64_t cfa_offset;
    struct register_rule cfa_expression;

    /* The other registers keep their values. */
    const struct register_rule *saved;
    size_t saved_count;
};

/* Never returns NULL. The rule lasts until the binary is closed. */
const struct unwind_rule *unwind_rule_at(struct frame frame);
