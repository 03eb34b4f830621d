/* The kernel's records, added up as they arrive: memory grows with the distinct stacks alone. */
#pragma once

#include <linux/perf_event.h>

#include "result/profile.h"
#include "symbols/address_spaces.h"

struct stacks {
    struct address_spaces spaces;
    struct map weights; /* from frames, the innermost first, to a uint64_t */
    uint64_t samples, weight, lost, throttles;

    /* How the samples are taken. */
    enum call_graph call_graph;
    uint64_t period;      /* 0 where each sample has its own */
    int64_t clock_offset; /* from the records' clock to the wall clock */
};

/* Asks for the records that the next two functions read. */
void stacks_request(const struct stacks *stacks, struct perf_event_attr *attr);

/* A record is `count` words long, whatever its header says. */
uint64_t stacks_time_of(const uint64_t *record, size_t count);
void stacks_take(struct stacks *stacks, const uint64_t *record, size_t count);

/* A weight that would take the sum past INT64_MAX counts as lost, so that no later sum wraps. */
void stacks_add(struct stacks *stacks, const struct frame *frames, size_t depth, uint64_t weight);
