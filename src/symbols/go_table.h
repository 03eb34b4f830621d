/*
 * The table that Go's runtime keeps for its own tracebacks, in the section .gopclntab. It survives
 * stripping, and gives the names, lines and frame sizes of programs built by Go 1.16 or later.
 */
#pragma once

#include "symbols/binary.h"

struct go_table {
    const uint8_t *bytes;
    size_t size;
    bool has_full_addresses; /* Before Go 1.18, addresses were not relative to `text`. */
    bool has_first_lines;    /* Since Go 1.20, a function's record has one more field. */
    unsigned instruction_size;
    uint64_t function_count, text;
    uint64_t names, units, files, programs, functions; /* These are offsets in `bytes`. */
    /* The inlined calls are among this data. It is NULL before Go 1.18, or if it was not found. */
    const uint8_t *function_data;
    size_t function_data_size;
};

/* Returns false if the bytes are no such table. `text` serves if the table lacks that address. */
bool go_table_parse(struct go_table *table, const uint8_t *bytes, size_t size, uint64_t text);

/* Returns the binary's table, or NULL. */
const struct go_table *go_table_of(struct binary *binary);

void go_table_add_symbols(const struct go_table *table, struct arena *arena, symbol_vec *symbols);

/* Returns the source file of the instruction at `address`, or NULL. */
const char *go_table_line(const struct go_table *table, uint64_t address, unsigned *line);

/*
 * Returns the innermost function that was inlined at `address`, or NULL. It moves the address to an
 * instruction that has the line of the call.
 */
const char *go_table_inlined(const struct go_table *table, uint64_t *address);

struct go_frame {
    int64_t size;        /* How far the stack pointer has moved since the function was entered. */
    bool is_outermost;   /* A goroutine's or a thread's stack begins with this function. */
    bool switches_stack; /* The size does not lead to the caller. */
};

/* Returns false if the address is in no Go function. */
bool go_table_frame(const struct go_table *table, uint64_t address, struct go_frame *frame);
