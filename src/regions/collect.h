/* The command's side of --regions: makes the shared memory, and reads the regions from it. */
#pragma once

#include "regions/region_shm.h"
#include "result/result.h"

struct regions {
    struct region_shm *head; /* The header as it was written, to check the program's against. */
    int fd;
    size_t capacity; /* The number of slots. */
};

/* Makes the memory, and adds the variable that tells the program where it is to `environment`. */
int regions_open(struct regions *regions, struct arena *arena, const struct plan *plan,
                 string_vec *environment, struct error *error);

/* Only makes the memory, for a program that collects its own regions. */
int regions_create(struct regions *regions, struct arena *arena, const struct plan *plan,
                   struct error *error);

/* Adds the regions and their warnings to the result. */
int regions_collect(struct regions *regions, struct arena *arena, const struct plan *plan,
                    struct result *result, struct error *error);
void regions_close(struct regions *regions);
