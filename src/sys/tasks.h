/* Processes and threads, as /proc shows them. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

typedef VEC(pid_t) pid_vec;

/*
 * After `unshare -pf`, /proc may still be an outer pid namespace's, where our pids are other
 * processes. No function here then looks a task up by its id.
 */
bool proc_is_foreign(void);

/* Returns where another process can open our descriptor, or NULL if /proc does not show us. */
const char *proc_descriptor_path(struct arena *arena, int fd);

/* Appends the threads of a process. Returns 0 or a negative errno. */
int task_threads(struct arena *arena, pid_t pid, pid_vec *tids);

/*
 * Returns this process's running descendants, parents before their children, without those in
 * `left_out` and their own descendants. It reads all of /proc.
 */
pid_vec task_descendants(struct arena *arena, const pid_vec *left_out);

/* Returns the task's name, or NULL if it is gone. */
const char *task_name(struct arena *arena, pid_t tid);

/* Returns the process that a thread belongs to, or 0 if it is gone. */
pid_t task_process(struct arena *arena, pid_t tid);

struct schedstat {
    uint64_t delay;    /* The nanoseconds that the thread has spent on run queues. */
    uint64_t arrivals; /* How often it has got a CPU. */
};

/* Returns false if the thread is gone, or the kernel has no such file. */
bool task_schedstat(pid_t tid, struct schedstat *figures);

/* Is it a process, not just a thread, whose parent is this one? Yes, if /proc cannot tell. */
bool task_is_child(pid_t tid);

/* Have all the threads of the process exited, whether or not it has been reaped? */
bool process_has_exited(pid_t pid);

bool pids_contain(const pid_vec *pids, pid_t pid);
