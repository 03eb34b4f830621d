/* The command's side of --regions. */
#pragma once

#include "regions/region_shm.h"
#include "result/result.h"

struct regions {
    struct region_shm *head; /* as it was written */
    int fd;
};

/* Adds to the options what tells the program where the board is. */
int regions_open(struct regions *regions, struct arena *arena, const struct plan *plan,
                 string_vec *environment, struct error *error);

/* Adds the regions and their warnings to the result. */
int regions_collect(struct regions *regions, struct arena *arena, const struct plan *plan,
                    struct result *result, struct error *error);
void regions_close(struct regions *regions);
