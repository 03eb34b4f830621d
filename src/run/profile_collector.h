/* The collectors that gather a profile's stacks, one for each kind of pass. */
#pragma once

#include "profile/data_rows.h"
#include "profile/symbolizer.h"
#include "run/session.h"
#include "simulate/journal.h"

struct record_options {
    uint64_t period, frequency; /* Each is 0 if it was not given. */
    enum call_graph call_graph;
    uint64_t stack_size; /* The bytes of each stack to copy, or 0 for the default. */
    bool is_off_cpu; /* The plan's event is then a clock, and only shows what the user may do. */
    bool is_of_heap; /* --heap was given. The plan then has the heap's events. */
    bool is_by_data, is_by_syscall;
    bool skips_debug_data;
    bool skips_addresses; /* No output tells apart the instructions of code that has no lines. */
    bool has_timeline;
    uint64_t from_ns, to_ns; /* The stretch of --time. `to_ns` is 0 without that option. */
    bool may_download;       /* Debug data may be fetched from debuginfod servers. */
};

/* What such a collector is asked for, and where it puts what it finds. */
struct recording {
    struct machine *machine;
    struct arena *arena;
    const struct plan *plan;
    const struct run_options *run;
    const struct record_options *options;
    struct timespec began; /* By the wall clock. */
    struct profile *profile;
    struct stacks stacks;
    struct journal journal; /* That of the simulator, if it ran. */
    data_touch_vec touches; /* Only for --by data. */
    uint64_t length_ns;     /* How long the sampling lasted, in or out of the stretch. */
    uint32_t stack_size;    /* The bytes of each stack that the collector copied, if it did. */
};

/* Each returns NULL, and fills in the error, if the event cannot be profiled as asked. */
struct collector *sampler_collector_new(struct recording *recording, struct error *error);
struct collector *simulator_profile_collector_new(struct recording *recording, struct error *error);
