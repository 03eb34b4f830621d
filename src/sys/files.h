/* Reads the small text files of sysfs, procfs and tracefs. */
#pragma once

#include "base/arena.h"

/* Returns the file's first 4 KiB, without the last line end; or NULL, with errno set. */
const char *file_text(struct arena *arena, const char *path);

/* Returns the number that the file holds, or `otherwise`. */
long file_number(struct arena *arena, const char *path, long otherwise);

/* Returns the value of the first "key: value" line of `text`, or NULL. `text` may be NULL. */
const char *file_field(struct arena *arena, const char *text, const char *key);

/* Appends the directory's names, sorted, hidden ones left out. Returns 0 or a negative errno. */
int file_names(struct arena *arena, const char *path, string_vec *names);
