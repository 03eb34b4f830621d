/* Folds the thinnest paths of a whole run, as the simulator does those of each thread. */
#pragma once

#include "simulate/path_table.h"

/* Leaves about SIM_MAX_PATHS, if there are more. It goes by their `thread`, and sets `total`. */
void simulator_fold_paths(struct arena *arena, struct path_table *table);
