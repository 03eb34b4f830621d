/* The signals that hwcount takes in while it counts, and passes on to the command exactly once. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"
#include "sys/clock.h"

struct signals {
    int fd;           /* It is readable when there is a signal to take. */
    char **arguments; /* hwcount's own argv, which the witness blanks. */

    /* These are as hwcount found them, which is how the command must find them. */
    sigset_t mask;
    struct sigaction on_child;
    struct rlimit descriptors;

    pid_t child;   /* The process that signals are passed on to, or 0. */
    pid_t witness; /* A process in our group that tells us of each signal that it gets, or 0. */
    int64_t witness_due;
    bool keeps_witness; /* It stays from one run to the next. */
    struct {
        int64_t due;       /* When to pass it on; 0 if it is not waiting. */
        int64_t witnessed; /* When the whole process group last had it. */
    } relays[NSIG];

    bool child_changed; /* SIGCHLD has arrived since the children were last reaped. */
    int last_status;    /* The wait status of the last command that ended, or -1. */
    int stop_signal;    /* The last signal that asked to end the run, or 0. */
    bool got_interrupt;
};

int signals_open(struct signals *signals, char **arguments, struct error *error);

/* The child calls this before its exec. */
void signals_restore(const struct signals *signals);

/* Passes signals on to `child` from now on; with 0, to nobody. */
void signals_forward_to(struct signals *signals, pid_t child);

/* Takes in what has arrived. */
void signals_take(struct signals *signals);

/* Does what is due, and returns when it must next be called. */
int64_t signals_run_timers(struct signals *signals, int64_t now);

/* Did a SIGINT to hwcount kill the command, or cut a series short between two runs? */
bool signals_were_interrupt(struct signals *signals, bool is_series);

/* A shell ends its loop only for a command that died of SIGINT. It returns if that is ignored. */
void signals_die_of_interrupt(void);

/* The signals stay blocked, so that none cuts the report short. */
void signals_close(struct signals *signals);
