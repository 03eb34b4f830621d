/* Saves the regions that a program has counted by itself, as a result that `hwcount report` reads.
 */
#pragma once

#include <time.h>

#include "plan/plan.h"
#include "result/result.h"

struct region_file {
    const char *folder;
    struct timespec started; /* By the wall clock. */
};

/* Call it when the first region begins, under the lock. It writes nothing yet. */
int region_file_open(struct region_file *file, struct arena *arena, struct error *error);

int region_file_write(const struct region_file *file, struct arena *arena, const struct plan *plan,
                      const struct result *result, struct error *error);
