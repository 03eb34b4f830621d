/* The signals that hwcount takes in while it counts, and passes on to the command exactly once. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"
#include "sys/clock.h"

enum { HIGHEST_RELAYED = 31 };

struct signals {
    int fd; /* readable when there is one to take */
    char **arguments;

    /* As hwcount found them, which is how the command must find them. */
    sigset_t mask;
    struct sigaction on_child;
    struct rlimit descriptors;

    pid_t child, witness;
    int64_t witness_due;
    struct {
        int64_t due;       /* when to pass it on; 0 if it is not waiting */
        int64_t witnessed; /* when the whole process group last had it */
    } relays[HIGHEST_RELAYED + 1];
    bool child_changed;
    int stop_signal; /* the last that asks to end the run, or 0 */
};

int signals_open(struct signals *signals, char **arguments, struct error *error);

/* In the child, before exec. */
void signals_restore(const struct signals *signals);

/* Relays to `target` from now on; with 0, to nobody. */
void signals_forward_to(struct signals *signals, pid_t child);

/* Takes in what has arrived. */
void signals_take(struct signals *signals);

/* Does what is due, and returns when it must next be called. */
int64_t signals_run_timers(struct signals *signals, int64_t now);

/* The signals stay blocked, so that none cuts the report short. */
void signals_close(struct signals *signals);
