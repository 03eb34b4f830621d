/*
 * --per-thread where the kernel keeps no ledger. ptrace holds each new task of the command before
 * its first instruction, while counters of its own are opened.
 */
#pragma once

#include "count/open_counters.h"

struct followed {
    pid_t tid;
    size_t row;
};

struct follower {
    struct counting *counting; /* opened without inheritance; its first site is the command */
    VEC(struct followed) live;
};

int follower_open(struct follower *follower, struct counting *counting, struct error *error);

/* Attends to the tasks that wait for it. Returns a child of ours that is ready to be reaped, or 0.
 */
pid_t follower_tend(struct follower *follower);
