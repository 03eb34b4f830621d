/* Readings: a row for each place that was counted, a column for each counter of the plan. */
#pragma once

#include "plan/plan.h"

struct reading {
    uint64_t count, enabled, running;
    bool is_present;     /* The counter was open on this row's task or CPU. */
    bool is_timed_apart; /* Its two times are those of different descriptors. */
};

/* A task, with cpu -1, or a CPU, with pid -1. */
struct task_or_cpu {
    pid_t pid;
    int cpu;
    const char *name;
};
typedef VEC(struct task_or_cpu) task_or_cpu_vec;

struct reading_table {
    task_or_cpu_vec targets;
    size_t columns;
    struct reading *cells;
    size_t room;            /* How many rows `cells` can hold. */
    struct reason *reasons; /* For each column, why it has no count. */
};

/* Makes a table with no readings yet. Returns false without memory. */
bool reading_table_create(struct arena *arena, const struct plan *plan, task_or_cpu_vec targets,
                          struct reading_table *readings);

/* Adds a row without readings. The cells may move. False without memory. */
bool reading_table_extend(struct arena *arena, struct reading_table *readings,
                          struct task_or_cpu where);

static inline struct reading *reading_table_cell(const struct reading_table *readings, size_t row,
                                                 size_t column)
{
    return &readings->cells[row * readings->columns + column];
}

/* Adds the reading of another task or CPU. */
void reading_add(struct reading *sum, struct reading more);

/* Adds that of the same task on another CPU, where it was enabled for the same time. */
void reading_add_cpu(struct reading *whole, struct reading more);

void reading_subtract(struct reading *rest, struct reading part);

/* Replaces the enabled time of each counter that has a clock with the time that its clock ran. */
void reading_table_apply_clocks(struct reading_table *readings, const struct plan *plan);

/* Gives every counter of passes `first` to `last` that has no reason yet this one. */
void reading_table_refuse(struct reading_table *readings, const struct plan *plan, unsigned first,
                          unsigned last, struct reason reason);
