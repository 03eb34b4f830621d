/* PAPI's event sets and their handles. Each set wraps one of libhwcount's. */
#pragma once

#include "lib/set.h"
#include "papi/library.h"

enum { MAX_EVENT_SETS = 16384 };

/* What happens when an event overflows. It is zeroed for nothing. */
struct overflow_action {
    int threshold;
    PAPI_overflow_handler_t handler;
    PAPI_sprofil_t *histograms; /* A copy of the program's array. */
    int histogram_count, flags;
};

struct set_event {
    int code;
    bool ignores_domain; /* It happens only in the kernel, so user mode would read a false 0. */
    struct overflow_action overflow;
};

/* All that the program has asked of a set. */
struct set_config {
    struct set_event events[MAX_SET_EVENTS];
    size_t count;
    bool has_component;
    int domain, granularity;
    bool is_multiplexed, inherits;
    pid_t tid; /* The thread that it is attached to, or 0. */
    bool has_cpu;
    int cpu;
};

/* These are never freed, so that any thread may look at `user` with any handle. */
struct event_set {
    uint64_t user; /* The number of the thread that may use it, or EVENT_SET_NO_USER. */
    struct owner owner;
    struct hwcount_set *counters; /* It is NULL while the set is empty. */
    bool is_running;
    bool is_taken; /* It changes only under the lock. */
    int handle;
    uint32_t random;

    /* The counts with which it stopped, and whether all of them were counted. */
    long long last_values[MAX_SET_EVENTS];
    int last_status;

    struct set_config config;
};

#define EVENT_SET_NO_USER UINT64_MAX

extern struct event_set *event_sets[MAX_EVENT_SETS];

/* Returns the set if the handle is valid and the caller's, or NULL. */
static inline struct event_set *event_set_of(int handle)
{
    if ((unsigned)handle >= MAX_EVENT_SETS)
        return NULL;

    struct event_set *set = __atomic_load_n(&event_sets[handle], __ATOMIC_ACQUIRE);
    if (!set || __atomic_load_n(&set->user, __ATOMIC_ACQUIRE) != owner_thread)
        return NULL;
    return owner_is_in_process(&set->owner) ? set : NULL;
}

/* Makes an empty set for the calling thread, which must be registered. Returns a PAPI code. */
int event_set_create(int *handle);

/* Returns the error for a handle that event_set_of() refused. */
int event_set_refusal(int handle);

/* Finds a set that may be changed. Returns a PAPI code. */
int event_set_find_stopped(int handle, struct event_set **set);

/* Returns the event's position, or -1. */
int event_set_position(const struct event_set *set, int code);

/* Does the calling thread already run a set that counts the same target? */
bool event_set_has_running_twin(const struct event_set *set);

/* Destroys the sets of the calling thread, running or not. */
void event_sets_destroy_own(void);

/*
 * Makes every handle stale. Another thread may be using its set just now, so that is freed when it
 * ends.
 */
void event_sets_revoke_all(void);
