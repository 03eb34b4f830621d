/*
 * An assembler for the few instructions that the engine adds, none of which changes the flags. All
 * goes to the cache's next free place. interpret.c must know each instruction that this can emit.
 */
#pragma once

#include "translator/arm64/cpu.h"

/* The encodings, with all fields 0. */
#define OP_ADD_NUMBER 0x91000000U
#define OP_SUBTRACT_NUMBER 0xd1000000U
#define OP_ADD_EXTENDED 0x8b200000U
#define OP_SUBTRACT 0xcb000000U
#define OP_OR 0xaa000000U
#define OP_MOVE_ZERO 0xd2800000U
#define OP_MOVE_KEEP 0xf2800000U
#define OP_LOW_BITS 0xd3400000U /* ubfm */
#define OP_PAGE_ADDRESS 0x90000000U
#define OP_LOAD 0xf9400000U
#define OP_STORE 0xf9000000U
#define OP_LOAD_32 0xb9400000U
#define OP_STORE_32 0xb9000000U
#define OP_LOAD_LITERAL 0x58000000U
#define OP_JUMP 0x14000000U
#define OP_JUMP_TO_REGISTER 0xd61f0000U
#define OP_IF_ZERO 0xb4000000U
#define OP_IF_NOT_ZERO 0xb5000000U
#define OP_IF_NOT_NEGATIVE 0xb6f80000U /* tbz of bit 63 */
#define OP_IF_NEGATIVE 0xb7f80000U

enum extension { EXTEND_LOW_16 = 1, EXTEND_NONE = 3 };

/* What a scratch register is known to hold at the place that has been reached. */
enum content { CONTENT_UNKNOWN, CONTENT_PROGRAM, CONTENT_LOG_OFFSET, CONTENT_LOG };
extern enum content scratch_contents[2];

static inline enum content *content_of(enum reg scratch)
{
    return &scratch_contents[scratch - X16];
}

/* For a place that is reached from elsewhere too. */
static inline void forget_scratch(void)
{
    scratch_contents[0] = scratch_contents[1] = CONTENT_UNKNOWN;
}

static inline uint32_t *emit_place(void)
{
    return (uint32_t *)cache.next.at;
}

static inline void emit(uint32_t word)
{
    *emit_place() = word;
    cache.next.at += INSTRUCTION_SIZE;
}

/* Emits an instruction that sets the register `to`. */
void emit_setting(uint32_t word, enum reg to);

/* The offset is a multiple of the size, and less than 4,096 times that. */
void emit_load(enum reg to, enum reg base, size_t offset);
void emit_load_32(enum reg to, enum reg base, size_t offset);
void emit_store(enum reg from, enum reg base, size_t offset);
void emit_store_32(enum reg from, enum reg base, size_t offset);
/* Returns the instruction, for emit_aim() to give it the address of its eight bytes. */
uint32_t *emit_load_literal(enum reg to);
/* Emits eight bytes, which must not be run, and returns their address. */
const void *emit_literal(uint64_t value);

void emit_constant(enum reg to, uint64_t value);
/* 31 is the zero register here, and the stack pointer in the two additions. */
void emit_move(enum reg to, enum reg from);
/* The amount has at most 24 bits. */
void emit_add(enum reg to, enum reg from, int64_t amount);
void emit_add_extended(enum reg to, enum reg base, enum reg index, unsigned extension,
                       unsigned shift);
void emit_subtract(enum reg to, enum reg left, enum reg right);
void emit_or(enum reg to, enum reg left, enum reg right);
/* Takes `count` bits, from the bit `lowest` up. */
void emit_extract(enum reg to, enum reg from, unsigned lowest, unsigned count);

/* Emits a branch of any kind with a distance of 0, and returns it. */
uint32_t *emit_branch(uint32_t word);
/* Gives a branch, or a load of a literal, its target. No thread may have reached it yet. */
void emit_aim(uint32_t *instruction, const void *target);
void emit_jump(const void *target);
/* Has a branch forward go to the present place. */
void land_here(uint32_t *branch);

static inline uint32_t jump_word(const void *from, const void *to)
{
    return OP_JUMP | bits_of((uint32_t)((const char *)to - (const char *)from), 2, 26);
}
