/* All that values are computed from. */
#pragma once

#include "count/reading_table.h"
#include "result/result.h"

struct evaluation {
    struct arena *arena;
    const struct plan *plan;
    const struct reading_table *readings; /* Its clocks must have been applied. */
    const struct resources *resources;    /* NULL unless they cover the same as `readings`. */
    int64_t elapsed_ns;
    bool per_thread, per_cpu;
    bool is_region;          /* It has no elapsed time, and rusage is among its readings. */
    struct machine *machine; /* Asked why an event never ran. It may be NULL. */
};

/* An evaluation, narrowed to the rows of its readings from `first` up to `end`. */
struct window {
    const struct evaluation *evaluation;
    size_t first, end;
    bool is_total;
};
