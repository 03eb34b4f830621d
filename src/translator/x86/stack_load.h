/*
 * A program changes stacks by an instruction that loads %rsp. With a call graph or --inside, such
 * an instruction ends its trace, and the engine is told.
 */
#pragma once

#include "translator/x86/emit.h"

/* Looks at the last of `count` instructions of a trace. Returns 0 unless it can change stacks. */
uint32_t stack_load_of(const struct instruction *instructions, unsigned count);
/* The code that goes before the instruction. */
void stack_load_emit(struct code *c, uint32_t how);
