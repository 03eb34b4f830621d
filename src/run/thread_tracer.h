/*
 * --per-thread where the kernel keeps no ledger. ptrace holds each new task of the command before
 * its first instruction, while counters of its own are opened.
 */
#pragma once

#include "count/open_counters.h"

struct traced_task {
    pid_t tid;
    size_t row;
};

struct thread_tracer {
    struct open_counters *counters; /* opened without inheritance; its first site is the command */
    VEC(struct traced_task) live;
};

int thread_tracer_open(struct thread_tracer *tracer, struct open_counters *counters,
                       struct error *error);

/* Attends to the tasks that wait for it. Returns a child of ours that is ready to be reaped, or 0.
 */
pid_t thread_tracer_poll(void *tracer);
