/* Gives instructions the program's values of the registers that translated code keeps for itself.
 */
#pragma once

#include "translator/arm64/emit.h"

/* The instruction of the present step that first changes the program's state; see cpu.h. */
extern const uint32_t *commit_place;

static inline void commit_next(void)
{
    commit_place = emit_place();
}

static inline bool is_reserved(enum reg reg)
{
    return register_bit(reg) & RESERVED_REGISTERS;
}

/* Returns a register that has the program's `reg`. For a reserved one, that is `scratch`. */
enum reg operand_read(enum reg reg, enum reg scratch);
/* These two set the program's `reg`. 31 is the zero register. */
void operand_write(enum reg reg, enum reg from);
void operand_write_constant(enum reg reg, uint64_t value);

/* Frees `count` registers that the instruction does not name, and returns their set. It uses x17.
 */
uint32_t operands_borrow(const struct instruction *in, unsigned count);
void operands_give_back(uint32_t borrowed);

/* Copies an instruction that does not depend on its own address, and commits the step with it. */
void operands_emit_copy(const struct instruction *in);
