/* Reading the program's memory, which may be absent. cache/pages.h has the way to write it. */
#pragma once

#include "translator/base/runtime.h"

static inline bool user_read(void *to, uint64_t from, size_t size)
{
    return copy_until_fault(to, pointer(from), size) == 0;
}

/* Returns false if the text is out of reach, or does not end within `size` bytes. */
bool user_read_text(char *to, uint64_t from, size_t size);
