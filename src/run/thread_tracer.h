/*
 * Serves uprobes, which cannot be inherited, and --per-thread where the kernel does not report the
 * counts of a thread that exits. ptrace holds each new task of the command before its first
 * instruction, while counters of its own are opened.
 */
#pragma once

#include "count/open_counters.h"

struct traced_task {
    pid_t tid;
    size_t row;
};

struct thread_tracer {
    struct open_counters *counters; /* They are not inherited. Row 0 is the command. */
    VEC(struct traced_task) live;
};

int thread_tracer_open(struct thread_tracer *tracer, struct open_counters *counters,
                       struct error *error);

/*
 * Handles the tasks that are stopped. Returns a child of ours that can be reaped, or 0.
 */
pid_t thread_tracer_poll(void *tracer);
