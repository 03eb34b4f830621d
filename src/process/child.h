/* The command: forked, held until its counters are open, released and waited for. */
#pragma once

#include "process/signals.h"
#include "run/options.h"
#include "run/thread_tracer.h"

struct child {
    pid_t pid; /* 0 when there is no child */
    int channel;
    struct thread_tracer *tracer; /* NULL unless it is traced */
    bool has_ended;
    int status; /* as wait4() gives it */

    bool has_reported, reached_exec;
    int exec_errno;
    struct resources before_exec;
    struct resources resources; /* with those of descendants that it left to us */
    pid_vec earlier_children;   /* children that hwcount had before it */
};

int child_fork(struct child *child, struct arena *arena, const struct run_options *options,
               const struct signals *signals, struct error *error);

void child_release(struct child *child);

/* Waits until the exec has succeeded or failed, and fills in the fields that tell of it. */
void child_await_exec(struct child *child);

/* Collects each child that has ended. */
void child_reap(struct child *child, struct signals *signals);
/* Of one that has ended. */
struct exit_info child_exit(const struct child *child);

/* The descendants that are still running after the command has ended. */
pid_vec child_survivors(struct child *child, struct arena *arena);

/* A child that was never released, or has not ended, is killed. */
void child_close(struct child *child);
