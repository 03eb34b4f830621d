/* Where a report goes. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "format/report_buffer.h"

struct destination {
    struct arena *arena;
    const char *name; /* for messages */
    const char *path; /* of a regular file, with symbolic links followed; else NULL */
    int fd;           /* -1 until a regular file is first written */
    bool owns_fd;
    bool is_replaced; /* by renaming a complete file over it */
    struct terminal_style terminal;
};

/*
 * Checks that `pattern`, as given to -o, can be written, and leaves a regular file as it is.
 * Without a pattern it is the descriptor `otherwise`. `in_pieces` is for a time series.
 */
int destination_open(struct destination *destination, struct arena *arena, const char *pattern,
                     int otherwise, bool in_pieces, struct error *error);

/* Is it the same regular file as `path`? */
bool destination_is(const struct destination *destination, const char *path);

/* Finishes the page, writes it and frees it. */
int destination_write(struct destination *destination, struct report_buffer *out,
                      struct error *error);

int destination_close(struct destination *destination, struct error *error);
