/* From a plan of one event to a profile. */
#pragma once

#include "profile/symbolizer.h"
#include "run/measure.h"

struct record_options {
    uint64_t period, frequency; /* 0 if not given */
    enum call_graph call_graph;
    bool with_lines, may_download;
};

/* With OUTCOME_REFUSED, the profile's event says why. */
enum outcome record(struct runner *runner, const struct plan *plan, const struct run_options *run,
                    const struct record_options *options, struct profile *profile,
                    struct error *error);
