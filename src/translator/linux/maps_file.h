/*
 * /proc/self/maps, without the engine's own mappings. Many programs parse it as they start, and
 * their counts must not depend on where hwcount is installed, or on what it was asked.
 */
#pragma once

/* If `fd`, just opened as `path`, is that file: puts a copy in its place. */
void maps_file_replace(int fd, const char *path);
