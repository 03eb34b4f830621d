/*
 * A collector gathers one kind of data while a session runs: the kernel's counts, its samples, or
 * the simulator's journal. The session calls these in order, and skips any that is NULL.
 */
#pragma once

#include "count/reading_table.h"
#include "process/child.h"
#include "result/run_info.h"

struct collector;
struct session;

struct collector_calls {
    /* Before the child is started. It may replace the command, or add to the environment. */
    int (*wrap)(struct collector *, struct session *, struct child_options *, struct error *);

    /* On the held child, or on what is attached to. An attach may close and open it again. */
    int (*open)(struct collector *, struct session *, task_or_cpu_vec targets, struct error *);

    /* When counting begins, which -D puts off. */
    void (*start)(struct collector *, struct session *, int64_t now);

    /* Does what is due, and returns when it must next be called, or NEVER. */
    int64_t (*run_timers)(struct collector *, struct session *, int64_t now);

    /* After each poll(), which also returns for the descriptors given to session_watch(). */
    void (*drain)(struct collector *, struct session *);

    /* When the command has ended: takes the last data, and adds its warnings. */
    int (*finish)(struct collector *, struct session *, struct run_info *, struct error *);

    void (*close)(struct collector *, struct session *);
};

/* Each kind of collector has this as its first member. */
struct collector {
    const struct collector_calls *calls;
};
