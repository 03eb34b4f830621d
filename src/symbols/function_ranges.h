/* Finds where in a binary the functions lie that a user's pattern names. */
#pragma once

#include "base/suggest.h"
#include "symbols/binary.h"

struct function_range {
    uint64_t start, end; /* These are offsets in the file. */
    const char *name;
    bool is_inlined;
    bool is_entry; /* False for a cold part, and for the later ranges of an inlined call. */
};
typedef VEC(struct function_range) function_range_vec;

/*
 * The pattern is as for name_matches_pattern(). Other names are offered to `near`, unless it is
 * NULL. The result is in the binary's arena.
 */
function_range_vec function_ranges_find(struct binary *binary, const char *pattern,
                                        struct suggestions *near);
