/* Emits indirect jumps and calls, and returns. Each ends its trace. */
#pragma once

#include "translator/arm64/instruction.h"

/* In the branch's step: authenticates its target if it asks for that, and commits the step. */
void indirect_emit_check(const struct instruction *in);
/* From then on: returns a register that has the target, which may be `scratch`. */
enum reg indirect_emit_target(const struct instruction *in, enum reg scratch);
/* Last in the trace: makes the branch. */
void indirect_emit_branch(const struct instruction *in, bool is_inside);

/* longjmp returns with `br x30`. */
static inline bool indirect_is_like_return(const struct instruction *in)
{
    return in->kind == KIND_RETURN ||
           (in->kind == KIND_INDIRECT_JUMP && branch_register(in) == X30);
}
