/* What the PAPI interface keeps for each thread. It is freed when the thread ends. */
#pragma once

#include <papi.h>

#include "lib/owner.h"

/* The counters of the rate calls. */
struct rate_state {
    struct hwcount_set *set;
    int kind, code; /* Which call started them, and for which event. */
    long long first_real_ns, first_cpu_ns, last_real_ns, last_cpu_ns, total;
};

struct papi_thread {
    struct owner owner;
    struct papi_thread *next;

    /* Other threads read these, under the lock. */
    bool is_registered;
    PAPI_thread_id_t id;
    void *specific[PAPI_USR2_TLS + 1];

    void (*on_exit)(void); /* Destroys its event sets. It is NULL until it has made one. */

    int last_error;
    char error_detail[256]; /* It is empty if there is no more to say than the code does. */

    struct hwcount_set *classic; /* The counters of PAPI_start_counters(), or NULL. */
    struct rate_state rate;
    bool has_regions; /* PAPI_hl_region_begin() was called since the last PAPI_hl_stop(). */
};

/* The list of all threads. It changes only under the lock. */
extern struct papi_thread *papi_threads;

/* It is NULL until papi_thread_get() is called. */
extern THREAD_LOCAL struct papi_thread *papi_thread;

/* Returns the calling thread's state, or NULL without memory. */
struct papi_thread *papi_thread_get(void);

/* Stops the caller's classic and rate counters. */
void papi_thread_stop_counters(struct papi_thread *thread);
