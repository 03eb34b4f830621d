/* One benchmark of a suite: vetting its line, running it in a worker, and reading the answer. */
#pragma once

#include "analyze/suite.h"
#include "cli/check_options.h"
#include "run/workers.h"

struct benchmark_job {
    const struct suite_line *line;
    const struct benchmark *old; /* Its entry in the baseline, or NULL. */
    bool is_simulated;           /* Nothing in it is timed, so it may run beside others. */

    struct benchmark benchmark; /* The outcome. */
    const char *new_entry;      /* With --update: the text that replaces its entry, or NULL. */
};

/* Fails if the line is at fault, without running anything. Sets job->is_simulated. */
int benchmark_vet(struct cli *cli, const struct check_options *options, struct benchmark_job *job);

/* In a worker: runs the benchmark in `folder`, writes the answer, and returns an exit status. */
int benchmark_work(struct cli *cli, const struct check_options *options, const char *folder,
                   const struct benchmark_job *job, int answer_fd);

/* Fills in the job's outcome from what its worker left. */
void benchmark_receive(struct arena *arena, const struct worker_output *output,
                       struct benchmark_job *job);
