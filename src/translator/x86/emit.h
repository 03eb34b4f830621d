/* An assembler for the few instructions that the engine adds. Unless noted, flags are kept. */
#pragma once

#include "translator/x86/cpu.h"
#include "translator/x86/decode.h"

enum condition {
    IF_EQUAL = 4,
    IF_NOT_EQUAL = 5,
    IF_NEGATIVE = 8,
    IF_NOT_NEGATIVE = 9,
    ALWAYS = 16
};

static inline struct address at_register(enum reg base, int64_t displacement)
{
    return (struct address){.displacement = displacement, .base = base, .index = NO_REG};
}

static inline struct address at_thread(size_t offset)
{
    return (struct address){(int64_t)offset, .base = NO_REG, .index = NO_REG, .segment = PREFIX_GS};
}

#define AT_FIELD(field) at_thread(offsetof(struct thread, field))
#define AT_CPU(field) at_thread(CPU_OFFSET(field))

static inline struct address at_spill(enum spill spill)
{
    return at_thread(CPU_OFFSET(spills) + spill * sizeof(uint64_t));
}

/* Up to 16 bytes, all of which must be readable. */
static inline void emit_bytes(struct code *c, const uint8_t *bytes, unsigned size)
{
    __builtin_memcpy(c->at, bytes, 16);
    c->at += size;
}

void emit_load(struct code *c, enum reg to, struct address from);
void emit_load_signed_32(struct code *c, enum reg to, struct address from);
void emit_load_byte(struct code *c, enum reg to, struct address from);
/* It leaves the register's upper bits as they are. */
void emit_load_16(struct code *c, enum reg to, struct address from);
void emit_store(struct code *c, struct address to, enum reg from);
void emit_store_32(struct code *c, struct address to, uint32_t value);
void emit_store_64(struct code *c, struct address to, int32_t value);
/* Stores the vector register `number`, which has `size` bytes. */
void emit_store_vector(struct code *c, struct address to, unsigned number, unsigned size);
void emit_lea(struct code *c, enum reg to, struct address address);
void emit_move(struct code *c, enum reg to, enum reg from);
void emit_move_16(struct code *c, enum reg to, enum reg from);
void emit_clear_16(struct code *c, enum reg reg);
void emit_constant(struct code *c, enum reg to, uint64_t value);
void emit_not(struct code *c, enum reg reg);
/* Leaves %rcx 0 if it was positive or 0. */
void emit_sign_of_rcx(struct code *c);
void emit_push_32(struct code *c, int32_t value);
void emit_push_from(struct code *c, const void *near_address);
void emit_prefetch(struct code *c, const void *near_address);
void emit_pop(struct code *c, enum reg reg);
/* %rax and %rcx, to and from their spills. */
void emit_borrow_pair(struct code *c);
void emit_return_pair(struct code *c);

/* These three change the flags. */
void emit_add(struct code *c, struct address to, int32_t amount);
void emit_compare(struct code *c, struct address left, uint32_t right, unsigned size);
void emit_compare_equal(struct code *c);
/* The arithmetic flags, to and from %rax. */
void emit_save_flags(struct code *c);
void emit_restore_flags(struct code *c);

/* The nearest encoding. */
void emit_jump(struct code *c, enum condition condition, const uint8_t *target);
/* A jump that arch_patch_jump() can redirect while other threads run it. Returns its end. */
uint8_t *emit_patchable_jump(struct code *c, enum condition condition, const uint8_t *target);
void emit_far_jump(struct code *c, uint64_t target);
void emit_jump_through(struct code *c, struct address address);
void emit_jump_if_rcx_zero(struct code *c, const uint8_t *near_target);
void emit_far_jump_if_rcx_zero(struct code *c, const uint8_t *target);
/* Decrements %rcx, and jumps unless that leaves 0. */
void emit_loop(struct code *c, const uint8_t *near_target);
void emit_far_loop(struct code *c, const uint8_t *target);

/* Short jumps forward. Each returns what land_here() needs, once the target is reached. */
uint8_t *emit_skip(struct code *c);
uint8_t *emit_skip_if_rcx_zero(struct code *c);
/* A copy of loop, loope, loopne or jrcxz. */
uint8_t *emit_skip_like(struct code *c, const struct instruction *in);
void land_here(const struct code *c, uint8_t *skip);

/*
 * Copies an instruction that is no branch. Returns the register that it had to borrow, by way of
 * SPILL_SCRATCH, to reach an operand relative to rip; or NO_REG.
 */
enum reg emit_copy(struct code *c, const struct instruction *in);
