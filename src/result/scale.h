/* From the readings of a counter to an estimate of what it would have counted all the time. */
#pragma once

#include "count/reading_table.h"

struct estimate {
    uint64_t count;
    struct reading sum; /* The sum of the readings, before scaling. */
    bool is_scaled;
    bool is_starved; /* It was enabled and never got a counter, so there is no count. */
};

/* Over rows `first` up to `end`. Each is scaled by its own times. */
struct estimate scale_counter(const struct reading_table *readings, const struct counter *counter,
                              size_t first, size_t end);

/* The same over `count` readings that lie `stride` apart. */
struct estimate scale_readings(const struct reading *readings, size_t count, size_t stride);

/* What a counter has gained from `before` to `total`. It brings `before` up to date. */
struct reading scale_next_interval(struct reading *before, struct reading total);
