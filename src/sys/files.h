/* The small text files of sysfs, procfs and tracefs. */
#pragma once

#include "base/arena.h"

/* The first page of the file, without its last line end; NULL with errno set on failure. */
const char *file_text(struct arena *arena, const char *path);

/* The file's number, or `otherwise`. */
long file_number(struct arena *arena, const char *path, long otherwise);

/* The value of the first "key: value" line of `text`, or NULL. `text` may be NULL. */
const char *file_field(struct arena *arena, const char *text, const char *key);

/* Appends the directory's names, sorted, hidden ones left out. Returns 0 or a negative errno. */
int file_names(struct arena *arena, const char *path, string_vec *names);
