/*
 * Runs jobs in worker processes, several at a time. A process can hold only one run, as it waits
 * for any child; and a job that has its own can change its folder, or crash, without harming the
 * rest.
 */
#pragma once

#include "base/error.h"

/* What a worker left behind. Its memory is valid only during the call that receives it. */
struct worker_output {
    int status;         /* As waitpid() gives it. */
    const char *answer; /* What it wrote to its answer's descriptor. A 0 follows it. */
    size_t answer_size;
    const char *errors; /* The end of what it and its children wrote to standard error. */
};

struct worker_calls {
    /* Must the job have the machine to itself? */
    bool (*runs_alone)(size_t job, void *context);
    /* Runs in the worker, with no input and its output discarded. Returns its exit status. */
    int (*work)(size_t job, int answer_fd, void *context);
    /* Runs in the parent, when the worker has ended. */
    void (*receive)(size_t job, const struct worker_output *output, void *context);
    /* Runs in the parent: once for a job that is slow, with 0, and when a signal ends the job. */
    void (*still_runs)(size_t job, int signal, void *context);
    void *context;
};

enum { MAX_WORKERS = 256 };

/*
 * Starts the jobs in order, and returns when all have ended. A signal that ends the caller ends the
 * workers too.
 */
int workers_run(const struct worker_calls *calls, size_t jobs, size_t at_once, struct error *error);
