/* From readings to values. */
#pragma once

#include "count/reading_table.h"
#include "result/result.h"

struct evaluation {
    struct arena *arena;
    const struct plan *plan;
    const struct reading_table *readings; /* with its clocks applied */
    const struct resources *resources;    /* NULL unless they cover just what `readings` does */
    int64_t elapsed_ns;
    bool per_thread, per_cpu;
    bool is_region;          /* It has no elapsed time, and rusage is among its readings. */
    struct machine *machine; /* Asked why an event never ran. It may be NULL. */
};

void evaluate_counts(const struct evaluation *evaluation, struct counts *counts);

/* All that is known of an output before counting: how it will be had, or why not. No number. */
struct value evaluate_prospect(const struct output *output, const struct reading_table *readings);
