/* The options that say where and from when to measure: -p, -t, -a, -C, -G, -D and --per-thread. */
#pragma once

#include "cli/cli.h"

/* It also refuses those of them that cannot go together. */
extern const struct argp target_argp;
