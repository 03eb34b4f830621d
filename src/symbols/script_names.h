/*
 * Gives each function of a script one name, from those that its runtime writes in a map. A runtime
 * compiles a function several times, and names each copy differently.
 */
#pragma once

#include "base/arena.h"

#define OUTSIDE_SCRIPTS "[outside the script]"

struct script_function {
    /* As in "py::parse:reader.py", "js::parse:reader.js:12" or "Reader.parse(int)". */
    const char *name; /* NULL for other generated code, such as the runtime's stubs. */
    const char *file; /* The script's path, or the language in brackets. */
};

/* `symbol` must be the name of generated code. */
struct script_function script_function_of(struct arena *arena, const char *symbol);

/* Returns the "parse" of a Python or JavaScript function's name, or NULL for any other name. */
const char *script_name_bare(struct arena *arena, const char *name);

/* Returns the name's length without the number of a line, which an edit of the script moves. */
size_t script_name_stable_length(const char *name);
