/* Where a report goes: a standard descriptor, a regular file, or a pipe or device by its name. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "format/report_buffer.h"

struct destination {
    struct arena *arena;
    const char *name; /* As messages show it. */
    const char *path; /* Of a regular file, with symbolic links followed; otherwise NULL. */
    int fd;           /* -1 until a regular file is first written. */
    bool owns_fd;
    bool in_pieces;     /* It gets the ticks of -I, one by one, while the command runs. */
    bool is_replaced;   /* A complete file is renamed over it. */
    bool is_executable; /* The file that is there now has been made executable. */
    struct terminal_style terminal;

    char *backlog; /* The pieces that a slow reader has not taken yet. */
    size_t backlog_length;
};

/*
 * Checks that `pattern`, as given to -o, can be written, and leaves a regular file as it is.
 * Without a pattern, the destination is the descriptor `otherwise`.
 */
int destination_open(struct destination *destination, struct arena *arena, const char *pattern,
                     int otherwise, bool in_pieces, struct error *error);

/* Finishes the report, writes it and frees it. */
int destination_write(struct destination *destination, struct report_buffer *out,
                      struct error *error);

/* Has its reader still not taken the earlier pieces? */
bool destination_is_stalled(struct destination *destination);

/* Waits for the reader to take what is left. */
int destination_close(struct destination *destination, struct error *error);
