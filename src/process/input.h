/*
 * Gives every run of a command the same standard input. A file is rewound. From a pipe or a socket
 * hwcount keeps what the first run read, and feeds each run through a pipe of its own.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/error.h"

enum { MAX_KEPT_INPUT = 256 << 20 };

struct input_source {
    bool is_open;
    const char *path; /* NULL for hwcount's own standard input. */
    int fd;
    off_t start; /* Where a file's input begins; -1 for what cannot be rewound. */
    bool is_pipe, is_socket;

    char *kept; /* All that has been taken from a pipe or a socket. */
    size_t size, capacity;
    bool has_ended; /* The source has nothing more. */
    bool is_wanted; /* A run has read all that it was offered, so hwcount may read ahead. */

    /* The pipe of the current run. */
    bool is_feeding;
    int reader, writer;
    size_t fed;     /* The bytes of `kept` that were written to it. */
    size_t offered; /* The bytes that were copied to it, and are still in the source too. */
    bool awaits_source;
};

/*
 * Sets `fd` to what the next run gets as its standard input, or to -1 for hwcount's own. A pipe is
 * passed on untouched unless the command `is_repeated`.
 */
int input_begin_run(struct input_source *input, const char *path, bool is_repeated, int *fd,
                    struct error *error);

/* Returns what input_feed() waits for. Its descriptor is -1 if there is nothing. */
struct pollfd input_poll(const struct input_source *input);

/* Moves what can be moved without waiting. Fails past MAX_KEPT_INPUT. */
int input_feed(struct input_source *input, struct error *error);

/*
 * Returns how much the run that has just ended took from a file, or from a pipe that was fed to it.
 * Sets `has_run_out` if there is no more.
 */
int64_t input_bytes_read(const struct input_source *input, bool *has_run_out);

void input_end_run(struct input_source *input);
void input_close(struct input_source *input);
