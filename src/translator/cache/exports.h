/* Finds a function that a loaded file exports, from the tables that the dynamic linker uses. */
#pragma once

#include "translator/cache/mappings.h"

struct exported {
    uint64_t address, size;
};

/* `code` is any mapping of the file. The address is 0 if it is not found. Needs engine_lock. */
struct exported export_find(const struct mapping *code, const char *name);
