/*
 * /proc/self/maps, without the engine's own mappings. Many programs parse it as they start, and
 * their counts must not depend on where hwcount is installed, or on what it was asked.
 */
#pragma once

#include "translator/base/runtime.h"

/* If `fd`, just opened as `path`, is that file: puts a copy in its place. */
void maps_file_replace(int fd, const char *path);
/* Before a read at `offset`, or -1 for the descriptor's own: renews a copy that is read anew. */
void maps_file_before_read(int fd, int64_t offset);

/* Calls `visit` for each of the program's mappings while it returns true. False if it stops. */
bool maps_file_visit(bool (*visit)(void *state, uint64_t start, uint64_t end), void *state);
/* Whether the engine can put a copy in the place of a file. */
bool maps_file_may_copy(void);
