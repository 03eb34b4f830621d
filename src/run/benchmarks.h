/* Runs a benchmark framework's command in the simulator, and finds the counts of each benchmark. */
#pragma once

#include "frameworks/framework.h"
#include "result/result.h"
#include "simulate/launch.h"

/* Zeroed, it is of a run without a framework, and the functions below then do nothing. */
struct benchmark_run {
    const struct framework *framework; /* The caller sets this, and zeroes the rest. */
    struct invocation invocation;
    int output_fd; /* A file that takes the framework's own report; or 0. */
    struct findings findings;
};

/* Opens the simulation, as simulation_open() does, for a command that may be a framework's. */
int benchmarks_open_simulation(struct benchmark_run *run, struct simulation *simulation,
                               struct arena *arena, const struct plan *plan,
                               struct child_options *child, struct sim_settings settings,
                               struct error *error);

/* After simulation_collect(). It fails if there is no benchmark, or if one counted nothing. */
int benchmarks_find(struct benchmark_run *run, struct simulation *simulation, struct run_info *info,
                    struct error *error);

/* Adds a row for each benchmark, with its values for one iteration. The totals become their sum. */
void benchmarks_evaluate(const struct benchmark_run *run, const struct plan *plan,
                         struct counts *counts);

/* Returns NULL if there is no framework. */
const struct segments *benchmarks_segments(const struct benchmark_run *run);

/*
 * For a runtime that does not name its code: charges an output of each benchmark to the function
 * that its plug-in has called. It does nothing if `output` is -1.
 */
void benchmarks_name_functions(const struct benchmark_run *run, int output, struct counts *counts);

/* Removes the run's files. */
void benchmarks_close(struct benchmark_run *run);
