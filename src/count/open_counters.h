/* The counters of one pass of a plan, open on some tasks or CPUs. */
#pragma once

#include "count/reading_table.h"

struct open_options {
    unsigned pass;
    bool starts_on_exec;
    bool is_own;        /* A program counts itself, so only threads inherit the counters. */
    bool inherits;      /* The threads and children that a task starts are counted too. */
    bool reports_exits; /* Each of those writes its own count to a ring as it ends. */
    bool has_cgroup;    /* On a CPU, only the tasks of `cgroup` are counted. */
    int cgroup;
};

struct descriptor {
    int fd;
    const struct counter *counter;
};

struct open_group {
    const struct group *group;
    size_t row;
    int cpu;
    VEC(struct descriptor) members; /* The leader is first. */
    bool reads_as_one;
};

struct open_counters {
    struct machine *machine;
    struct arena *arena;
    const struct plan *plan;
    struct open_options options;

    VEC(struct open_group) groups;
    range_vec cpus; /* The online CPUs. They are listed only for reports_exits. */
    struct reading_table readings;
    unsigned turn;    /* It is 0 until counting has started. */
    bool broke_group; /* A counter that opens alone was refused in its group. */
    uint64_t *buffer;
};

/*
 * Opens everything disabled. A counter that the kernel refuses is no failure: `readings` gets the
 * reason. A task that has exited is skipped. CPU-wide PMUs add rows of their own to `targets`.
 */
int counters_open(struct open_counters *counters, task_or_cpu_vec targets, struct error *error);

/* Opens a new last row on a task, and starts it if the others run. False if there is no row. */
bool counters_add_task(struct open_counters *counters, pid_t tid);

/* Takes the last readings of a task that has ended, and closes its counters. */
void counters_end_task(struct open_counters *counters, size_t row);

/* Those that start on exec need this too, to have their turns. */
void counters_start(struct open_counters *counters);
void counters_next_turn(struct open_counters *counters);

ssize_t counters_read_with_retries(int fd, uint64_t *buffer, size_t words);

/* These two are shared by open.c and read.c. */
void counters_enable(struct open_counters *counters, const struct open_group *open);
void counters_read_group(struct open_counters *counters, const struct open_group *open);

/* Replaces `readings` with the totals so far. Clocks are not applied. */
void counters_read(struct open_counters *counters);

void counters_close(struct open_counters *counters);
