/* The collectors that count one pass of a plan, one for each kind of pass. */
#pragma once

#include "result/trend.h"
#include "run/collector.h"

struct count_collector {
    struct collector collector;
    const struct plan *plan;
    unsigned pass;

    /* Once it is open, this has the reasons known so far; once it has finished, the counts. */
    struct reading_table readings;
    struct trend *trends; /* With -I, one for each output; otherwise NULL. */

    /*
     * If it is not NULL, it gets the run's counts, with a total for each output, after the
     * collector is closed.
     */
    int (*add_to_values)(struct count_collector *, struct arena *, struct counts *counts);
};

/* Each returns NULL without memory. */
struct count_collector *kernel_collector_new(struct arena *arena, const struct plan *plan,
                                             unsigned pass);
struct count_collector *simulator_collector_new(struct arena *arena, const struct plan *plan,
                                                unsigned pass);
