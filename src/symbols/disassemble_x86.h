/* Turns x86-64 code into text, in AT&T syntax. Zydis does it, and is loaded on first need. */
#pragma once

#include "symbols/binary.h"

/* These are as in disassemble.h. The second sets `target` if the instruction is a direct branch. */
const char *x86_disassembler_problem(void);
const char *x86_disassemble(struct binary *binary, uint64_t address, uint64_t end, size_t *length,
                            uint64_t *target);
