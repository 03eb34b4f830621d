/* The command as a child process: started, held back before its exec, released and waited for. */
#pragma once

#include "process/exit_info.h"
#include "process/signals.h"
#include "sys/tasks.h"

struct child_options {
    char **command;
    int input;              /* The descriptor for its standard input, or -1 for hwcount's own. */
    bool is_silenced;       /* Its output is discarded. */
    bool joins_stdout;      /* Its standard output goes to standard error. */
    string_vec environment; /* Each is NAME=VALUE to add, or NAME to take out. */
    bool is_stable; /* Its environment starts empty, and its addresses are not randomised. */
};

/* Someone who traces the child with ptrace, and so must see its stops before it is reaped. */
struct child_tracer {
    /* Handles the tasks that are stopped. Returns a child of ours that can be reaped, or 0. */
    pid_t (*poll)(void *context);
    void *context;
};

struct child {
    pid_t pid;                  /* 0 when there is no child. */
    int channel;                /* A socket to the child, which closes at its exec. */
    struct child_tracer tracer; /* Zeroed unless it is traced. */
    bool has_ended;
    int status; /* As wait4() gives it. Valid once has_ended is set. */

    bool has_reported; /* The next four fields are valid. */
    bool reached_exec;
    int exec_errno;
    bool stays_randomised; /* A filter kept `is_stable` from fixing its addresses. */
    struct resources before_exec;

    struct resources resources; /* From its exec on, with the orphans that it left to us. */
    pid_vec earlier_children;   /* The children that hwcount already had before this one. */
};

/* Starts the child, which waits for child_release() before it executes the command. */
int child_start(struct child *child, struct arena *arena, const struct child_options *options,
                const struct signals *signals, struct error *error);

void child_release(struct child *child);

/* Waits until the exec has succeeded or failed. */
void child_await_exec(struct child *child);

/* Collects each child process that has ended. */
void child_reap(struct child *child, struct signals *signals);

/* Returns the exit code or signal. Valid once has_ended is set. */
struct exit_info child_exit(const struct child *child);

/* Returns the descendants that are still running after the command has ended. */
pid_vec child_survivors(struct child *child, struct arena *arena);

/* Kills a child that was never released, or has not ended. */
void child_close(struct child *child);
