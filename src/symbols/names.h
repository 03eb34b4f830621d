/* Finds the function that a frame lies in. */
#pragma once

#include "symbols/binary.h"
#include "symbols/script_names.h"

/* Returns all of the binary's symbols, sorted. Their names last until it is closed. */
const symbol_vec *binary_symbols(struct binary *binary);

/* Returns the start of the function around `address` by the unwinding tables, or 0. */
uint64_t binary_function_start(struct binary *binary, uint64_t address);

/* Returns the frame's symbol. Without one, the name is NULL and the start is a best guess. */
struct symbol frame_function(struct frame frame);

/* Returns the demangled name, or else the binary and the offset, in the binary's arena. */
const char *symbol_name(const struct binary *binary, struct symbol symbol);

/* The result has no name unless the frame is in code that a runtime generated for a script. */
struct script_function frame_script_function(struct arena *arena, struct frame frame);
