/* How a run's time was divided among the kinds of core of a hybrid CPU. Private to result/. */
#pragma once

#include "result/evaluation.h"

struct core_time {
    bool is_known; /* A region has no clocks, and so cannot tell. */
    uint64_t inside, outside;
};

/* Returns the time spent on `cores`, and on all other kinds, in the pass that counted `value`. */
struct core_time core_time_on(const struct window *window, const pmu_vec *cores,
                              const struct value *value);

/*
 * For a value that stands for all kinds of core, and was counted only on `cores`. If the program
 * ran elsewhere too, it becomes unavailable for that reason, or approximate if the gap is tiny.
 */
void core_time_check_total(const struct window *window, const pmu_vec *cores, struct reason reason,
                           struct value *value);

/* For events that the user named for one kind of core: says how much of the run they cover. */
void core_time_describe(const struct window *window, const struct expression *expression,
                        struct value *value);
