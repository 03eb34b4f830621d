/* Runs a plan of one event, and makes a profile of it. */
#pragma once

#include "profile/symbolizer.h"
#include "run/measure.h"

struct record_options {
    uint64_t period, frequency; /* Each is 0 if it was not given. */
    enum call_graph call_graph;
    uint64_t stack_size; /* The bytes of each stack to copy, or 0 for the default. */
    bool is_off_cpu; /* The plan's event is then a clock, and only shows what the user may do. */
    bool with_lines, skips_debug_data;
    bool may_download; /* Debug data may be fetched from debuginfod servers. */
};

/* With OUTCOME_REFUSED, the profile's event says why. */
enum outcome record(struct runner *runner, const struct plan *plan, const struct run_options *run,
                    const struct record_options *options, struct profile *profile,
                    struct error *error);
