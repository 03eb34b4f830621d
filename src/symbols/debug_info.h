/* Reads source lines and inlined functions from a binary's DWARF data. */
#pragma once

#include "symbols/binary.h"

enum { MAX_INLINE_DEPTH = 64 };

/* A place in the source. Its strings are in the binary's arena. */
struct source_place {
    const char *function; /* The function's name if it was inlined, or else NULL. */
    const char *file;     /* NULL if it is not known. */
    unsigned line;
};

/*
 * Fills in the places of an instruction: first the one in the function that holds it, and then one
 * in each function that was inlined there. Returns their number, which is at least 1.
 */
size_t debug_info_places(struct binary *binary, uint64_t address,
                         struct source_place places[MAX_INLINE_DEPTH]);

/* Tells whether the frame can have a line. A binary may have debug data for only a part. */
bool debug_info_has_lines(struct frame frame);

/* Finds the entry of the function around an address, and what to add to the addresses in it. */
bool debug_info_function_at(struct binary *binary, uint64_t address, Dwarf_Die *function,
                            uint64_t *bias);

/* One range of the addresses of an inlined call. */
struct inlined_range {
    const char *function;
    uint64_t start, end;
    bool is_first;
};

/* Calls `visit` for each such range in the binary. */
void debug_info_visit_inlined(struct binary *binary,
                              void (*visit)(const struct inlined_range *, void *context),
                              void *context);

/* Returns the DWARF data, or NULL. If there is some that cannot be read, it sets the problem. */
Dwarf *debug_info_open(struct binary *binary);
