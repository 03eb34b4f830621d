/* The name and kernel of this machine, and this process's rank in a parallel job. */
#pragma once

#include "base/arena.h"

struct host {
    const char *name, *kernel, *architecture;
};

struct host host_describe(struct arena *arena);

/* Returns the rank that an MPI launcher or Slurm gave this process, or -1. */
long host_rank(void);
