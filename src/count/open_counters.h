/* The counters of one pass of a plan, open on some tasks or CPUs. */
#pragma once

#include "count/reading_table.h"

struct counting_options {
    unsigned pass;
    bool starts_on_exec;
    bool is_own;        /* a thread reads its own: inheritance is by threads only */
    bool inherits;      /* follows the threads and children that a task starts */
    bool reports_exits; /* each of those writes its own count to a ring as it ends */
    bool has_cgroup;    /* on a CPU, counts only the tasks of `cgroup` */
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
    VEC(struct descriptor) members; /* the leader first */
    bool reads_as_one;
};

struct counting {
    struct machine *machine;
    struct arena *arena;
    const struct plan *plan;
    struct counting_options options;

    VEC(struct open_group) groups;
    range_vec cpus; /* those online, with reports_exits */
    struct sheet sheet;
    unsigned turn;    /* 0 until counting has started */
    bool broke_group; /* a member that opens alone was refused by its group */
    uint64_t *buffer;
};

/*
 * Opens everything disabled. A counter that the kernel refuses is no failure: the sheet holds its
 * refusal. A task that has exited is skipped. CPU-wide PMUs add rows of their own to `sites`.
 */
int counting_open(struct counting *counting, site_vec sites, struct error *error);

/* Opens a new last row on a task, and starts it if the others run. False if there is no row. */
bool counting_add_task(struct counting *counting, pid_t tid);

/* Takes the last readings of a task that has ended, and closes its counters. */
void counting_end_task(struct counting *counting, size_t row);

/* Those that start on exec need this too, to have their turns. */
void counting_start(struct counting *counting);
void counting_next_turn(struct counting *counting);

/* A read that outlasts the refusals of an inherited group whose threads come and go. */
ssize_t counting_read_patiently(int fd, uint64_t *buffer, size_t words);
/* For open.c. */
void counting_enable(struct counting *counting, const struct open_group *open);
void counting_read_group(struct counting *counting, const struct open_group *open);

/* Replaces the readings of the sheet with the totals so far. Clocks are not applied. */
void counting_read(struct counting *counting);

void counting_close(struct counting *counting);
