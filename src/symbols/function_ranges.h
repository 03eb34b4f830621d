/* Finds where in a binary the functions lie that a user's pattern names. */
#pragma once

#include "base/suggest.h"
#include "symbols/binary.h"

enum range_role {
    ROLE_FUNCTION,
    ROLE_PART,         /* The compiler split it off, and the rest of the function calls it. */
    ROLE_COLD,         /* The compiler moved it away, and the function jumps to it. */
    ROLE_INLINED,      /* The range in which an inlined call begins. */
    ROLE_INLINED_REST, /* Any other range of an inlined call. */
    ROLES,
};

/* The numbers are offsets in the file. */
struct function_range {
    uint64_t start, end;
    uint64_t entry; /* Where control comes in; 0 for a cold part. */
    enum range_role role;
    const char *twin; /* Another function that the linker has folded into the same code, or NULL. */
};
typedef VEC(struct function_range) function_range_vec;

/*
 * The pattern is as for name_matches_pattern(). Other names are offered to `near`, unless it is
 * NULL. The result is in the binary's arena.
 */
function_range_vec function_ranges_find(struct binary *binary, const char *pattern,
                                        struct suggestions *near);

enum range_role role_of_symbol(const char *symbol);
bool binary_is_code(const struct binary *binary, uint64_t address);
