/* Sampling events on some tasks, and a ring for each CPU that they write to. */
#pragma once

#include "count/reading_table.h"
#include "count/ring.h"
#include "profile/stacks.h"

struct sampler_ring {
    struct ring ring;
    int cpu;
    uint64_t *record; /* the next, once `words` is not 0 */
    size_t words;
};

struct sampler {
    struct machine *machine;
    struct stacks *stacks;
    const struct planned_event *operand;
    uint64_t frequency; /* where the stacks have no period */
    bool starts_on_exec;

    VEC(struct sampler_ring) rings;
    VEC(int) events;
    bool was_multiplexed;
    uint64_t counted; /* all the events, sampled or not */
};

/* The first five fields must be set. */
int sampler_open(struct sampler *sampler, const task_or_cpu_vec *tasks, struct error *error);

/* Takes in what has been written so far, in the order in which it happened. */
void sampler_drain(void *sampler);
/* Stops sampling, and takes in the rest. */
void sampler_finish(struct sampler *sampler);
void sampler_close(struct sampler *sampler);
