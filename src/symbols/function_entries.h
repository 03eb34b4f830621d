/* Finds the instructions at which the calls of a function begin, for the events call:FUNCTION. */
#pragma once

#include "base/reason.h"
#include "symbols/function_ranges.h"

struct function_entries {
    function_range_vec ranges; /* One for each entry. They are in the binary's arena. */
    bool is_inlined;           /* Some calls have no entry of their own, or may have none. */
    bool is_indirect;          /* The name is that of an IFUNC, whose code is not the function's. */
};

/* The pattern is as for function_ranges_find(). */
struct function_entries function_entries_find(struct binary *binary, const char *pattern);

/* May the function branch to its own first instruction? It errs on the side of yes. */
bool function_may_loop_to_entry(const struct binary *binary, const struct function_range *function);

/* Is the file the one that a user means by a path, or by a name such as z, libz or libz.so.1? */
bool file_is_library(const char *path, const char *library);

/* What to tell the user in the two cases above. */
const char *function_inlined_note(struct arena *arena, const char *pattern);
struct reason function_indirect_reason(struct arena *arena, const char *pattern);
