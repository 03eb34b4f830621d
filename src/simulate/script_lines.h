/* Reads the map that a runtime is writing, to tell the simulator where --inside's functions are. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* A piece of generated code. */
struct script_line {
    uint64_t start, end;
    const char *bare_name; /* NULL unless it is a function of Python or JavaScript. */
    uint64_t names;        /* A bit for each of the names that means it. */

    /* Only in the lines of the JVM's agent; see sys/java_protocol.h. */
    uint64_t unset;      /* If it is not 0, the line is of a pointer to the code. */
    const char *problem; /* Or NULL. */
};
typedef VEC(struct script_line) script_line_vec;

/* Returns the lines from the byte `from` on, in the map's order. */
script_line_vec script_lines_read(struct arena *arena, const char *path, uint64_t from,
                                  const string_vec *names);
