/*
 * Leaves a saved profile's large arrays as text, and parses one item at a time. jansson's tree of
 * the whole takes four times the memory and twice the time; see docs/benchmarks.md.
 */
#pragma once

#include "format/json_reader.h"

enum { UNPARSED_ARRAYS = 6 };

/* What lies between the brackets of "functions", "stacks", "locations", "paths" and their like. */
struct unparsed_arrays {
    struct unparsed_array {
        const char *start, *end; /* NULL if the document has no such array. */
    } items[UNPARSED_ARRAYS];
};

/*
 * If the text starts with a profile, returns it with those arrays empty, sets `length` to the bytes
 * that it takes, and tells the reader where they are. Otherwise it returns NULL, and reports
 * nothing.
 */
json_t *profile_parse_lazily(struct json_reader *reader, const char *text, size_t size,
                             size_t *length);

/* Walks one of a document's arrays, whether or not it has been parsed. */
struct array_cursor {
    struct node array;
    struct node item;
    struct unparsed_array rest;
    size_t count;
};

struct array_cursor array_cursor_of(struct node array);

/* Moves `item` to the next. Call it until it returns false, which also frees the last. */
bool array_cursor_next(struct array_cursor *cursor);
