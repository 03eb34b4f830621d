/* Walking a copy of a user stack by the binaries' unwinding tables. */
#pragma once

#include "symbols/address_spaces.h"

/* The set of perf's registers that a sample must hold; 0 on a CPU whose stacks we cannot walk. */
uint64_t unwind_registers(void);

struct user_stack {
    const uint64_t *registers; /* those of unwind_registers() */
    const char *bytes;         /* from the stack pointer up */
    size_t size;
};

/* Fills in up to `room` frames, the innermost first, and returns their number. */
size_t unwind(struct address_spaces *spaces, const mapping_vec *space, struct user_stack stack,
              struct frame *frames, size_t room);
