/*
 * Tells the simulator where a file's variables lie, and names them afterwards. Their offsets are
 * reckoned as those of the file's code are, so they can lie outside the file, or wrap around.
 */
#pragma once

#include "simulate/range_table.h"

/* Appends each variable, and each stretch of a section of data that lies between them. */
void variables_add_ranges(struct arena *arena, struct binary *binary, sim_range_vec *ranges);

/* Appends the section .eh_frame, which the simulator reads in the program's memory. */
void variables_add_unwind_table(struct arena *arena, struct binary *binary, sim_range_vec *ranges);

/* Returns the name of the variable whose range starts there, or else that of its section. */
const char *variable_name(struct arena *arena, struct binary *binary, uint64_t offset);
