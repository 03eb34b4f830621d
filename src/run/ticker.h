/* Turns the running totals into the ticks of -I. A tick is what was counted in one interval. */
#pragma once

#include "count/open_counters.h"
#include "run/options.h"

struct ticker {
    struct open_counters *counters;
    const struct run_options *options;
    struct reading_table before, difference;
    struct trend *trends;
    int64_t last_ns;
    bool has_failed;
};

/* Returns false without memory. */
bool ticker_open(struct ticker *ticker, struct open_counters *counters,
                 const struct run_options *options);

/* Reports what the counters' readings have gained since the last tick. */
void ticker_tick(struct ticker *ticker, int64_t time_ns, bool is_last);
