/* Named ranges of addresses, and the two text files that list such. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/arena.h"

struct symbol {
    uint64_t start, size;
    const char *name;
    size_t rank; /* where several cover an address, the highest wins */
};
typedef VEC(struct symbol) symbol_vec;

void symbols_sort(symbol_vec *symbols);
/* They must be sorted. NULL if none covers it. */
const struct symbol *symbols_find(const symbol_vec *symbols, uint64_t address);

/* None where the kernel hides its addresses. */
symbol_vec symbols_of_kernel(struct arena *arena);

/* The map that a JIT runtime keeps. One last written before `since` is another process's. */
symbol_vec symbols_of_jit(struct arena *arena, const char *path, time_t since);
