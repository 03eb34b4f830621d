/* One line of a suite: vetting it, running it in a worker, and reading the answer. */
#pragma once

#include "check/baseline.h"
#include "check/suite_file.h"
#include "check/workers.h"
#include "sys/machine.h"

/* What all the benchmarks of a suite share. */
struct benchmark_context {
    struct machine *machine;
    char **arguments;   /* hwcount's whole argv. */
    const char *folder; /* Where the commands run, as an absolute path. */
    string_vec options; /* Those of the command line, with paths named from that folder. */
    bool updates;
    const struct suite_baseline *baseline;
};

struct benchmark_outcome {
    struct benchmark benchmark;
    const char *new_entry; /* With --update: the JSON that replaces its entry, or NULL. */
};

struct benchmark_job {
    const struct suite_line *line;
    const struct benchmark *old; /* Its entry in the baseline, or one of them; or NULL. */
    bool has_framework;
    bool is_simulated; /* Nothing in it is timed, so it may run beside others. */
    const char *input; /* The file that it gets as standard input, or NULL. */

    /* There is one, or one for each benchmark of a framework. A line that fails has one. */
    VEC(struct benchmark_outcome) outcomes;
};

/*
 * Fails if the line is at fault, without running anything. Fills in the job, but for its outcomes.
 * The working folder must be the suite's.
 */
int benchmark_vet(const struct benchmark_context *context, struct benchmark_job *job,
                  struct error *error);

/* In a worker: runs the benchmark, writes the answer, and returns an exit status. */
int benchmark_work(const struct benchmark_context *context, const struct benchmark_job *job,
                   int answer_fd);

/* Replaces the job's outcomes by one that says why its line failed. */
void benchmark_fail(struct arena *arena, struct benchmark_job *job, const char *reason);

/* Fills in the job's outcomes from what its worker left. */
void benchmark_receive(struct arena *arena, const struct worker_output *output,
                       struct benchmark_job *job);
