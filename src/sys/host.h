/* The name and kernel of this machine, and this process's place in a parallel job. */
#pragma once

#include <time.h>

#include "base/arena.h"

struct host {
    const char *name, *kernel, *architecture;
    long rank;       /* The one that an MPI launcher or Slurm gave this process, or -1. */
    long ranks;      /* How many the job has, or 0 if the launcher does not say. */
    const char *job; /* The launcher's id of the job, or NULL. */
};

struct host host_describe(struct arena *arena);

/* Returns the time in UTC, as in 2026-01-31T12:00:00Z. */
const char *host_time_text(struct arena *arena, time_t when);
/* The inverse. Returns 0 for NULL, or for any other text. */
time_t host_time_of(const char *text);
