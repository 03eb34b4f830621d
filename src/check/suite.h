/* Judges the benchmarks of a suite against one baseline file. */
#pragma once

#include "check/baseline.h"
#include "check/benchmark.h"

/* What the command line says about a suite. */
struct suite_task {
    const char *path;
    string_vec patterns; /* These pick benchmarks. Without any, all are picked. */
    substitution_vec defines;
    size_t jobs;        /* How many may run at once, or 0. */
    string_vec options; /* A list of options/lists.h. */
    limit_vec limits;   /* Those among the options. */
};

struct suite_run {
    const struct suite_task *task;
    const struct baseline_file *file;
    struct benchmark_context context;
    suite_line_vec lines;
    struct map names;    /* From each line's name to whether it has run to its end. */
    struct map measured; /* The names of the benchmarks that those runs gave, as a set. */
    struct suite_baseline baseline;
    VEC(struct benchmark_job) jobs; /* The lines that were picked. */
    string_vec inputs;              /* The files that any line gets as its standard input. */
    unsigned finished;
    int64_t began;
};

/* Reads the suite and its baseline, and fails if anything is at fault. It runs nothing. */
int suite_prepare(struct suite_run *suite, struct machine *machine, char **arguments,
                  const struct suite_task *task, const struct baseline_file *file,
                  struct error *error);

/* Runs the benchmarks. One that fails is no failure of this function. */
int suite_measure(struct suite_run *suite, struct error *error);

/* Writes the new baseline to `destination`, which is open on its file. */
int suite_update_baseline(const struct suite_run *suite, struct destination *destination,
                          struct error *error);

struct suite_result suite_result_of(const struct suite_run *suite);
