/* One benchmark of a suite: vetting its line, running it in a worker, and reading the answer. */
#pragma once

#include "analyze/suite.h"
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
};

struct benchmark_job {
    const struct suite_line *line;
    const struct benchmark *old; /* Its entry in the baseline, or NULL. */
    bool is_simulated;           /* Nothing in it is timed, so it may run beside others. */
    const char *input;           /* The file that it gets as standard input, or NULL. */

    struct benchmark benchmark; /* The outcome. */
    const char *new_entry;      /* With --update: the JSON that replaces its entry, or NULL. */
};

/*
 * Fails if the line is at fault, without running anything. Sets job->is_simulated and job->input.
 * The working folder must be the suite's.
 */
int benchmark_vet(const struct benchmark_context *context, struct benchmark_job *job,
                  struct error *error);

/* In a worker: runs the benchmark, writes the answer, and returns an exit status. */
int benchmark_work(const struct benchmark_context *context, const struct benchmark_job *job,
                   int answer_fd);

/* Fills in the job's outcome from what its worker left. */
void benchmark_receive(struct arena *arena, const struct worker_output *output,
                       struct benchmark_job *job);
