/* The command: forked, held until its counters are open, released and waited for. */
#pragma once

#include "process/signals.h"
#include "run/options.h"
#include "run/thread_tracer.h"

struct target {
    pid_t pid; /* 0 when there is no child */
    int channel;
    struct follower *follower; /* NULL unless it is traced */
    bool has_ended;
    int status; /* as wait4() gives it */

    bool has_reported, reached_exec;
    int exec_errno;
    struct resources before_exec;
    struct resources resources; /* with those of descendants that it left to us */
    pid_vec strangers;          /* children that hwcount had before it */
};

int target_fork(struct target *target, struct arena *arena, const struct run_options *options,
                const struct signals *signals, struct error *error);

void target_release(struct target *target);

/* Waits until the exec has succeeded or failed, and fills in the fields that tell of it. */
void target_await_exec(struct target *target);

/* Collects each child that has ended. */
void target_reap(struct target *target, struct signals *signals);
/* Of one that has ended. */
struct ending target_ending(const struct target *target);

/* The descendants that are still running after the command has ended. */
pid_vec target_survivors(struct target *target, struct arena *arena);

/* A child that was never released, or has not ended, is killed. */
void target_close(struct target *target);
