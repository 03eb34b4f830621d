/* The collectors that gather a profile's stacks, one for each kind of pass. */
#pragma once

#include "run/record.h"
#include "run/session.h"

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
    uint32_t stack_size; /* The bytes of each stack that the collector copied, if it did. */
};

/* Each returns NULL, and fills in the error, if the event cannot be profiled as asked. */
struct collector *sampler_collector_new(struct recording *recording, struct error *error);
struct collector *simulator_profile_collector_new(struct recording *recording, struct error *error);
