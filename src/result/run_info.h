/* What was run, where, and how it went. A result and a profile each hold one. */
#pragma once

#include "base/arena.h"
#include "process/exit_info.h"

enum time { TIME_ELAPSED, TIME_USER, TIME_SYSTEM, TIME_PEAK_MEMORY, TIMES };

/* The simulator that ran the command. All are NULL if none did. */
struct engine {
    const char *name, *version;
    const char *cpu; /* The CPU that the program was shown. */
};

/* A function that --inside confined the counting to. */
struct inside_function {
    const char *name;
    uint64_t calls;
};

struct run_info {
    const char *host, *cpu, *kernel;
    long rank; /* The MPI or Slurm rank, or -1. */

    string_vec command;
    const char *subject; /* What hwcount attached to, or NULL if it measured the command. */
    struct exit_info exit;

    bool has_elapsed;     /* False if the times would have been the simulator's. */
    bool has_resources;   /* The other three figures are known too. */
    int64_t times[TIMES]; /* In nanoseconds, except for the memory, which is in bytes. */

    struct engine engine;
    const char *cache_model; /* The simulator's geometry, or NULL if it was not used. */
    VEC(struct inside_function) inside;

    string_vec warnings, notes;
};
