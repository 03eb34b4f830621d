/* Finds the shared libraries that a command is linked with, to tell when they have changed. */
#pragma once

#include "result/run_info.h"

/*
 * Fills in run->libraries, as the program's own dynamic loader resolves them in `environment`. For
 * a script they are its interpreter's. The list stays empty for a static program, and on any
 * failure.
 */
void libraries_find(struct arena *arena, const char *command, char **environment,
                    struct run_info *run);
