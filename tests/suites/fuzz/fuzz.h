/* What the fuzz targets share. Each other C file here is one target, and defines fuzz(). */
#pragma once

#include <stdlib.h>

#include "cli/cli.h"

struct input {
    struct cli cli;
    const char *bytes; /* They are aligned, and a 0 follows them. */
    size_t size;
    struct report_buffer out;
};

void fuzz(struct input *in);

bool make_plan(struct cli *cli, enum simulate simulate, struct plan *plan);
void print_readings(struct input *in, const struct plan *plan,
                    const struct reading_table *readings);
