/* Readings: a row for each place that was counted, a column for each counter of the plan. */
#pragma once

#include "plan/plan.h"

struct reading {
    uint64_t count, enabled, running;
    bool is_present;     /* the counter was open on this row's site */
    bool is_timed_apart; /* its two times are those of different descriptors */
};

/* A task, with cpu -1, or a CPU, with pid -1. */
struct site {
    pid_t pid;
    int cpu;
    const char *name;
};
typedef VEC(struct site) site_vec;

struct sheet {
    site_vec sites;
    size_t columns;
    struct reading *cells;
    size_t room;           /* in `cells`, as a number of rows */
    const char **refusals; /* for each column: why it has no count, or NULL */
};

/* Without readings. False without memory. */
bool sheet_create(struct arena *arena, const struct plan *plan, site_vec sites,
                  struct sheet *sheet);

/* Adds a row without readings. The cells may move. False without memory. */
bool sheet_extend(struct arena *arena, struct sheet *sheet, struct site site);

static inline struct reading *sheet_cell(const struct sheet *sheet, size_t row, size_t column)
{
    return &sheet->cells[row * sheet->columns + column];
}

/* For another site. */
void reading_add(struct reading *sum, struct reading more);

/* For the same task on another CPU, where it was enabled for the same time. */
void reading_merge(struct reading *whole, struct reading more);

void reading_subtract(struct reading *rest, struct reading part);

/* Replaces the enabled time of each counter that has a clock with the time that its clock ran. */
void sheet_apply_clocks(struct sheet *sheet, const struct plan *plan);

/* Gives every counter of passes `first` to `last` that has no refusal yet this one. */
void sheet_refuse(struct sheet *sheet, const struct plan *plan, unsigned first, unsigned last,
                  const char *refusal);
