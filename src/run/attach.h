/* Counting what is already running: processes, threads, CPUs or a cgroup. */
#pragma once

#include "count/open_counters.h"
#include "count/ring.h"
#include "run/options.h"

/* A descriptor that polls as ready once a process or a thread has exited. */
struct exit_watch {
    int fd;
    struct ring ring;
};

struct attachment {
    VEC(struct exit_watch) exit_watches;
    bool has_cgroup;
    int cgroup;
    const char *subject;
    const char *warning;
};

/* Opens `counting`, whose other fields are set, on the subject of the options. */
int attach_open(struct attachment *attachment, struct open_counters *counters,
                const struct run_options *options, struct error *error);

void attach_close(struct attachment *attachment);
