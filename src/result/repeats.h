/* Combines several runs of one plan into one result, whose values are means. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"
#include "result/result.h"

struct repeats {
    struct result result; /* The first run's, with the samples of all. */
    unsigned added;       /* The runs that were added. */
    struct reading *sums; /* For each value, the sums of its raw counts and of its times. */
    struct map regions;   /* From a region's name to its sums. */
};

/* The first run must live in `arena`. What is needed of the others is copied there. */
void repeats_add(struct arena *arena, struct repeats *repeats, const struct result *run);

/*
 * Keeps only the first `runs`, and makes each value its mean. If all are kept, more may be added.
 */
void repeats_finish(struct repeats *repeats, const struct plan *plan, unsigned runs);
