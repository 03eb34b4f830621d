/* Named ranges of addresses, and the two text files that list them: kallsyms and a JIT's map. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct symbol {
    uint64_t start, size;
    const char *name;
    size_t rank; /* Where several symbols cover an address, the highest rank wins. */
};
typedef VEC(struct symbol) symbol_vec;

void symbols_sort(symbol_vec *symbols);

/* Returns the symbol that covers the address, or NULL. The symbols must be sorted. */
const struct symbol *symbols_find(const symbol_vec *symbols, uint64_t address);

/* Returns the first start after the address, or UINT64_MAX. The symbols must be sorted. */
uint64_t symbols_next_start(const symbol_vec *symbols, uint64_t address);

/* Reads /proc/kallsyms. The result is empty where the kernel hides its addresses. */
symbol_vec symbols_of_kernel(struct arena *arena);

/* Appends the lines of a perf-PID.map, and closes `fd`. Returns how many made no sense. */
size_t symbols_add_perf_map(struct arena *arena, symbol_vec *symbols, int fd);
