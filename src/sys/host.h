/* Where this run takes place. */
#pragma once

#include "base/arena.h"

struct host {
    const char *name, *kernel, *architecture;
};

struct host host_describe(struct arena *arena);

/* The rank that an MPI launcher or Slurm gave this process, or -1. */
long host_rank(void);
