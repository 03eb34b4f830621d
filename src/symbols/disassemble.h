/* Turns x86-64 and arm64 code into text. */
#pragma once

#include "symbols/binary.h"

/* Returns why the binary's code cannot be disassembled here, or NULL. */
const char *disassembler_problem(const struct binary *binary);

/*
 * Returns the instruction at `address`, with the name of any function that it calls,
 * and sets `length`. Returns NULL if there is no valid instruction.
 */
const char *disassemble(struct binary *binary, uint64_t address, uint64_t end, size_t *length);
