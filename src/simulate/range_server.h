/*
 * Tells the simulator where a file's functions lie, when a process first runs that file's code. The
 * two wait for each other on a futex, which poll() cannot watch, so this has a thread of its own.
 */
#pragma once

#include <pthread.h>

#include "simulate/called.h"
#include "simulate/range_table.h"
#include "symbols/runtimes.h"

/* The answers of all runs so far, because reading debug data can take longer than a run. */
struct range_cache {
    struct arena arena;
    struct map answers; /* From a file's identity and what was asked, to a struct answer. */
    entry_meaning_vec meanings;
};

/* A file that was asked about in this run. */
struct served_file {
    const char *path;
    const char *problem; /* Why its names or its debug data cannot be read, or NULL. */
    uint64_t names;      /* A bit for each name of --inside, or each hook, that it has. */
    struct called_findings called;
    bool has_malloc, is_go;
};

struct range_server {
    struct range_cache *cache;
    const string_vec *inside; /* The names of --inside. */
    const struct hook *hooks; /* With sections, in place of those names; otherwise NULL. */
    counter_vec called;       /* The counters of the call: events. */
    bool lists_functions;
    uint32_t heap_options; /* Those of enum sim_option that call for ranges for the heap. */
    bool is_of_scripts;    /* The names mean functions of a script, and none in a file. */
    struct sim_journal *journal;
    int fd; /* The journal's. */

    /* These are the thread's until it has stopped. */
    struct arena arena;
    struct map offsets; /* From an answer to its record's offset in the journal. */
    VEC(struct served_file) files;
    string_vec script_functions; /* The bare name of each, to suggest a near one. */
    const char *script_problem;  /* Why the runtime says that it cannot be followed, or NULL. */

    pthread_t thread;
    bool is_running, must_stop;
};

/* The members up to `fd` must be set. */
int range_server_start(struct range_server *server, struct error *error);

/* Does nothing unless it runs. Returns false if memory ran out, so that an answer was not whole. */
bool range_server_stop(struct range_server *server);

/* Returns a runtime of scripts whose code ran, if the server has been asked about any. */
enum runtime range_server_runtime(const struct range_server *server);
