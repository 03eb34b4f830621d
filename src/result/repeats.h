/* Several runs of one plan, as one result whose values are means. */
#pragma once

#include "count/reading_table.h"
#include "result/result.h"

struct repeats {
    struct result result; /* that of the first run, until finished */
    struct reading *sums; /* for each value: of its raw counts and its times */
};

/* The first run must live in `arena`. What is needed of the others is copied there. */
void repeats_add(struct arena *arena, struct repeats *repeats, const struct result *run);

/* Keeps only the first `runs`, and replaces each value with its mean. */
void repeats_finish(struct repeats *repeats, const struct plan *plan, unsigned runs);
