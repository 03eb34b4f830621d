/* How a process ended, and what it used. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct exit_info {
    bool is_known;  /* False if hwcount was not the parent, or did not wait for the end. */
    bool timed_out; /* --timeout ended it. */
    int code;
    int signal; /* 0 after a normal exit. */
};

/* The figures of getrusage(). */
struct resources {
    int64_t user_ns, system_ns, max_rss_bytes;
    uint64_t faults, switches;
};

enum { EXIT_TIMED_OUT = 124 };

/* Returns the status that a shell would show. */
static inline int exit_status_of(struct exit_info exit)
{
    if (exit.timed_out)
        return EXIT_TIMED_OUT;
    return exit.signal ? 128 + exit.signal : exit.code;
}
