/* Reading and writing the program's memory, which may be absent. */
#pragma once

#include "translator/x86/gate.h"

static inline bool user_read(void *to, uint64_t from, size_t size)
{
    return gate_copy(to, pointer(from), size) == 0;
}

/* It takes engine_lock if it meets a guarded page. */
bool user_write(uint64_t to, const void *from, size_t size);
/* Returns false if the text is out of reach, or does not end within `size` bytes. */
bool user_read_text(char *to, uint64_t from, size_t size);
