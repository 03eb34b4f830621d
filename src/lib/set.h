/* An event set, inside the library. */
#pragma once

#include <hwcount.h>

#include "count/ring.h"
#include "count/self_counters.h"
#include "lib/owner.h"
#include "plan/linear.h"

struct set_value {
    term_vec terms;
    bool is_signed;
    struct hwcount_value description;
    struct overflow_handler *overflow; /* or NULL */
};

struct hwcount_set {
    struct owner owner;
    bool is_running;
    size_t size;
    struct set_value *values;
    int64_t *discarded;

    /*
     * The short way to read, for a set that is one group. It serves for as long as that group
     * misses no time on the CPU.
     */
    int leader;         /* -1 for any other set */
    struct ring *pages; /* each member's, if they can be read from user space; else NULL */
    size_t members;
    bool is_direct;         /* each value is the member in its position */
    size_t *columns;        /* of each member */
    uint64_t *buffer;       /* as the kernel fills it: a head of three, then each member's count */
    uint64_t *previous;     /* the same, when the interval began */
    bool is_previous_timed; /* not after a read from user space */
    bool took_short_way;
    const struct perf_event_mmap_page *only_page; /* while a set of one such member runs */

    struct self_counters self;
    struct snapshot *before, *after;

    struct plan plan;
    struct machine machine;
    struct arena arena;
};

enum { GROUP_HEAD = 3, GROUP_ENABLED = 1, GROUP_RUNNING = 2 };

void overflow_handlers_switch(struct hwcount_set *set, bool on);
void overflow_handlers_close(struct hwcount_set *set);
