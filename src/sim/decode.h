/*
 * What an x86-64 instruction is, from its bytes. Valgrind's own form of it cannot tell: that
 * inverts branches, invents exits, and drops loads whose value makes no difference.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum branch { BRANCH_NONE, BRANCH_CONDITIONAL, BRANCH_JUMP, BRANCH_CALL, BRANCH_RETURN };

/* The conditions of loopne, loope, loop and jrcxz, after the sixteen of Jcc. */
enum { CONDITION_LOOPNE = 16, CONDITION_LOOPE, CONDITION_LOOP, CONDITION_RCX_ZERO };

struct instruction {
    enum branch branch;
    bool is_indirect;
    unsigned condition;
    int32_t displacement; /* of a conditional branch, from its end */
    bool counts_in_ecx;

    bool has_memory_operand; /* that it reads or writes, unlike lea and prefetch */
    bool modifies_memory;    /* it reads that operand even if it writes it too */

    unsigned operations; /* of floating-point arithmetic; 0 for any other instruction */
    bool is_x87, is_double, is_packed, is_fma;
};

/* The bytes must be a whole, valid instruction. */
struct instruction decode(const uint8_t *bytes, unsigned length);

/* Is it ud0, ud1 or ud2, which no CPU runs either? */
bool decode_is_trap(const uint8_t *bytes);
bool decode_is_taken(unsigned condition, uint64_t flags, uint64_t count);
