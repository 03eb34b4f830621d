/*
 * Tells whether a process that hwcount has attached to starts threads or children, which a uprobe
 * cannot follow. Each known thread gets two dummy events, of which only one is inherited. That one
 * runs for longer as soon as any later task has run.
 */
#pragma once

#include "count/reading_table.h"

struct watched_task {
    int own, inherited;
};

struct late_task_watch {
    VEC(struct watched_task) tasks;
    bool has_failed;
};

void late_tasks_watch(struct late_task_watch *watch, struct arena *arena,
                      const task_or_cpu_vec *targets);

/* Returns why the counts of uprobes are not whole, if they are not. */
struct reason late_tasks_check(const struct late_task_watch *watch);

void late_tasks_close(struct late_task_watch *watch);
