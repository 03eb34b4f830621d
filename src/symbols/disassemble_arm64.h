/* Turns arm64 code into text. Capstone does it, and is loaded on first need. */
#pragma once

#include "symbols/binary.h"

/* These are as in disassemble.h. The second sets `target` if the instruction is a direct branch. */
const char *arm64_disassembler_problem(void);
const char *arm64_disassemble(struct binary *binary, uint64_t address, uint64_t *target);
