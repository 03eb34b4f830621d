/*
 * An event set as the library sees it, and the calls that the PAPI interface adds to the public
 * ones.
 */
#pragma once

#include <hwcount.h>

#include "count/ring.h"
#include "count/self_counters.h"
#include "lib/descriptor_guard.h"
#include "lib/owner.h"
#include "plan/linear.h"

struct set_value {
    term_vec terms;
    bool is_signed;
    struct hwcount_value description;
    struct sampler *samplers; /* The sampling events of its overflow callback, or NULL. */
};

/* A read of a group gives the number of members, two times, and then each member's count. */
enum { GROUP_HEAD = 3, GROUP_ENABLED = 1, GROUP_RUNNING = 2 };

struct hwcount_set {
    struct owner owner;
    bool is_running;
    size_t size;
    struct set_value *values;
    int64_t *discarded; /* Room for the values of a read that nobody wants. */

    /* These serve the fast path, for a set that is a single group and never waits for the PMU. */
    int leader;         /* The group's descriptor, or -1 for any other set. */
    struct ring *pages; /* Each member's page, if all can be read from user space; else NULL. */
    size_t members;
    bool is_direct;         /* Each value is simply the member in the same position. */
    size_t *columns;        /* Each member's position in the plan. */
    uint64_t *buffer;       /* The latest read of the group. */
    uint64_t *previous;     /* The read with which the interval began. */
    bool is_previous_timed; /* It is false after a read from user space, which has no times. */
    bool took_fast_path; /* All values were counted, and their statuses have not been updated to say
                            so. */
    const struct perf_event_mmap_page *only_page; /* Set while a direct set of one member runs. */

    struct self_counters self;
    struct descriptor_guard guard;
    struct snapshot *before, *after;

    struct plan plan;
    struct machine machine;
    struct arena arena;
};

/* As hwcount_open(), for any target. */
int set_open(struct hwcount_set **set, const char *events, struct self_target target,
             struct hwcount_error *error);

/* Do its hardware events need more counters than there are? */
bool set_is_multiplexed(const struct hwcount_set *set);

/* Is the value one event, on one or on each kind of core, and no formula of several? */
bool set_value_is_one_event(const struct set_value *value);

/* The following take a set that belongs to the caller. */

/* As hwcount_start(). */
int set_start(struct hwcount_set *set);
/* Stores the counts of the interval so far, without ending it. The set must be running. */
int set_peek(struct hwcount_set *set, int64_t *values);
/* Stores the counts, and begins an interval that can be scaled. The set must be running. */
int set_restart(struct hwcount_set *set, int64_t *values);
void set_stop(struct hwcount_set *set);

/* One of the two functions is set. `context` is the signal handler's ucontext_t. */
struct overflow_callback {
    hwcount_overflow_fn *fn;
    void (*fn_with_context)(size_t index, void *address, void *context, void *arg);
    void *arg;
};

/* As hwcount_on_overflow(). */
int set_on_overflow(struct hwcount_set *set, size_t index, uint64_t threshold,
                    struct overflow_callback callback);

/* The real-time signal that governs the callbacks. */
int overflow_signal(void);
void overflow_enable(struct hwcount_set *set);
void overflow_disable(struct hwcount_set *set);
/* Any thread may call this, and a forked child. */
void overflow_close(struct hwcount_set *set);
