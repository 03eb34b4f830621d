/* Finds what -p, -t, -a, -C and -G name: running processes, threads, CPUs or a cgroup. */
#pragma once

#include <poll.h>

#include "count/reading_table.h"
#include "count/ring.h"
#include "run/options.h"

/* A descriptor that polls as ready once a process or a thread has exited. */
struct exit_watch {
    int fd; /* -1 where there is no pidfd_open(). /proc is then asked about `pid` now and then. */
    pid_t pid;
    bool has_exited;
    struct ring ring;
};

struct attachment {
    struct machine *machine;
    struct arena *arena;
    const struct run_options *options;

    VEC(struct exit_watch) exit_watches;
    task_or_cpu_vec cpus;
    bool has_cgroup;
    int cgroup;          /* A descriptor of its folder. */
    const char *subject; /* What is attached to, in words for the report. */
    const char *warning;
};

/* Checks that the subject exists and that this user may count it. attach_close() must follow. */
int attach_open(struct attachment *attachment, struct machine *machine, struct arena *arena,
                const struct run_options *options, struct error *error);

/* Returns the CPUs, or the threads that there are now. */
task_or_cpu_vec attach_targets(struct attachment *attachment);

/* After events were opened on `threads`: false, with a warning, if others started meanwhile. */
bool attach_is_whole(struct attachment *attachment, task_or_cpu_vec threads);

/* Has every process or thread that is attached to exited? `polls` has one entry for each watch. */
bool attach_has_ended(struct attachment *attachment, struct pollfd *polls);

/* Returns when attach_has_ended() must next be asked even if nothing polls as ready, or NEVER. */
int64_t attach_next_check(const struct attachment *attachment, int64_t now);

void attach_close(struct attachment *attachment);
