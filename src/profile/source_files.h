/* Reads the source files that a profile names, to show their lines. */
#pragma once

#include <time.h>

#include "base/map.h"

struct source_file {
    string_vec lines; /* Empty if it cannot be read. Tabs have become spaces. */
    time_t modified;
};

/* `cache` keeps each file, so that it is read once. Never returns NULL. */
const struct source_file *source_file_read(struct arena *arena, struct map *cache,
                                           const char *path);

/* Lines count from 1. Returns NULL if it has no such line. */
const char *source_file_line(const struct source_file *file, uint64_t number);
