/* Tells a switch of stacks from the usual ways in which a function sets its stack pointer. */
#pragma once

#include "translator/arm64/instruction.h"

/*
 * Looks at the last of `count` instructions of a trace. Returns 0 unless the tools must hear of it,
 * and otherwise the value for the thread's `stack_load`.
 */
uint32_t stack_load_of(const struct instruction *instructions, unsigned count);
/* Whether the indirect branch comes after such a load, and so goes on in a call that was left. */
bool stack_load_is_ended_by(const struct instruction *branch);
