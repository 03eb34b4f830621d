/* The environment variables that a run's options give the command, and those that they leave out.
 */
#pragma once

#include "run/options.h"

/* Returns the command's environment, without what hwcount adds for its own ends. */
char **variables_of_command(struct arena *arena, const struct run_options *run);

/* Returns a sentence that names those which --stable left out, or NULL if there are none. */
const char *variables_left_out(struct arena *arena, const struct run_options *run);
