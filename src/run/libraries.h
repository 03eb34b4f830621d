/* Finds the shared libraries that a command is linked with. */
#pragma once

#include "result/run_info.h"

/* Returns their paths, as the dynamic loader of the ELF file `program` resolves them. */
string_vec libraries_of(struct arena *arena, const char *program, char **environment);

/*
 * Fills in run->libraries, as the program's own dynamic loader resolves them in `environment`. For
 * a script they are its interpreter's. The list stays empty for a static program, and on any
 * failure.
 */
void libraries_find(struct arena *arena, const char *command, char **environment,
                    struct run_info *run);
