/* Finds the frames that tail calls took off a stack, from the call sites in DWARF data. */
#pragma once

#include "symbols/binary.h"

enum { MAX_TAIL_CALLS = 6 };

/* What has been read so far. Zeroed, it is empty, and the binaries must stay open while it is used.
 */
struct call_sites {
    struct arena arena;
    struct map functions; /* From a function's entry in the DWARF data to its calls. */
    struct map names;     /* From a binary to a map of its symbols' addresses. */
};

/*
 * If the call at `caller` was of another function than that of `callee`, fills in the tail calls
 * that led from one to the other, the outermost first, and returns their number. Where several ways
 * lead there, it gives only what they share.
 */
size_t call_sites_between(struct call_sites *sites, struct frame caller, struct frame callee,
                          struct frame found[MAX_TAIL_CALLS]);
