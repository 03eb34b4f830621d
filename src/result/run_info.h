/* What was run, where, and how it went. A result and a profile each hold one. */
#pragma once

#include "base/arena.h"
#include "process/exit_info.h"

enum time { TIME_ELAPSED, TIME_USER, TIME_SYSTEM, TIME_PEAK_MEMORY, TIMES };

struct run_info {
    const char *host, *cpu, *kernel;
    long rank; /* The MPI or Slurm rank, or -1. */

    string_vec command;
    const char *subject; /* What hwcount attached to, or NULL if it measured the command. */
    struct exit_info exit;

    bool has_elapsed;     /* False if the times would have been the simulator's. */
    bool has_resources;   /* The other three figures are known too. */
    int64_t times[TIMES]; /* In nanoseconds, except for the memory, which is in bytes. */

    const char *cache_model; /* The simulator's geometry, or NULL if it was not used. */

    string_vec warnings, notes;
};
