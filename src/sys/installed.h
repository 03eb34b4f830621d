/* Finds the files that hwcount brings along, wherever it was installed or moved to. */
#pragma once

#include "base/arena.h"

/*
 * Looks in `build_folder` beside this program, as in the build tree, and then in its prefix's
 * libexec. Returns NULL if the file is in neither.
 */
const char *installed_file_find(struct arena *arena, const char *build_folder, const char *name);
