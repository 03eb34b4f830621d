/* The command as a child process: started, held back before its exec, released and waited for. */
#pragma once

#include "process/exit_info.h"
#include "process/spawner.h"
#include "sys/tasks.h"

/* Someone who traces the child with ptrace, and so must see its stops before it is reaped. */
struct child_tracer {
    /* Handles the tasks that are stopped. Returns a child of ours that can be reaped, or 0. */
    pid_t (*poll)(void *context);
    void *context;
};

struct child {
    pid_t pid; /* 0 when there is no child. */
    struct signals *signals;
    struct spawner *spawner;    /* It may have no process. */
    bool is_spawned;            /* The spawner started it. Otherwise hwcount forked it. */
    int channel;                /* A socket to a forked child, which closes at its exec. */
    int input;                  /* As in its options. */
    struct child_tracer tracer; /* Zeroed unless it is traced. */
    bool is_released, has_ended;
    int status; /* As wait4() gives it. Valid once has_ended is set. */

    bool has_reported; /* The next field is valid. */
    struct exec_report exec;

    struct resources resources; /* From its exec on, with the orphans that it left to us. */
    pid_vec earlier_processes;  /* hwcount's descendants from before, such as those of --setup. */
};

/* Returns the whole environment that a child with these options gets. */
char **child_environment(struct arena *arena, const struct child_options *options);

/* Starts the child, which waits for child_release() before it executes the command. */
int child_start(struct child *child, struct arena *arena, const struct child_options *options,
                struct signals *signals, struct spawner *spawner, struct error *error);

void child_release(struct child *child);

/* Waits until the exec has succeeded or failed. */
void child_await_exec(struct child *child);

/* Collects each child process that has ended. */
void child_reap(struct child *child);

/* Returns the exit code or signal. Valid once has_ended is set. */
struct exit_info child_exit(const struct child *child);

/* Returns the descendants that are still running after the command has ended. */
pid_vec child_survivors(struct child *child, struct arena *arena);

/*
 * Sends a signal to the command and all that it has started, and to no other process. Returns
 * whether any was there to take it. A signal of 0 only asks that.
 */
bool child_signal_all(struct child *child, int signal);

/* Kills a child that has not ended, with all that it has started. */
void child_close(struct child *child);
