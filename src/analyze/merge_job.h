/* Tells the ranks of one parallel job from the files that another job has left beside them. */
#pragma once

#include "base/error.h"
#include "result/result.h"

struct job_member {
    const char *file, *job;
    long rank, ranks;
    int64_t elapsed_ns;
    int64_t start, end; /* In seconds of UTC. Both are 0 if the result does not say. */
};
typedef VEC(struct job_member) job_member_vec;

/* Does nothing for a result without a rank. `file` must outlive `members`. */
void job_add(struct arena *arena, job_member_vec *members, const char *file,
             const struct result *result);

/* Fails, and names the files, unless all are of the newest job. Warns if ranks are missing. */
int job_check(struct arena *arena, const job_member_vec *members, string_vec *warnings,
              struct error *error);
