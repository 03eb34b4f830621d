/* Judges a new result against a saved baseline. */
#pragma once

#include "analyze/functions.h"
#include "analyze/limits.h"
#include "event/request.h"

/* What a check is asked to do. */
struct check_task {
    const struct result *baseline; /* NULL if --update is making the first. */
    limit_vec limits;
    bool updates, ignores_failure;
    unsigned runs; /* As given with -r, or 0. */
};

struct check_result {
    const char *baseline; /* The file's name. */
    bool is_updated;
    enum check_verdict verdict;
    comparison_vec comparisons;
    change_vec causes; /* For a regression: the functions that moved most. */
    struct result result;
};

/* Fails unless the baseline is a sound run of a command, and has all that the limits name. */
int check_accept(struct arena *arena, const struct check_task *task, struct error *error);

/* Asks for the baseline's events as they were asked for then. */
int check_request(struct arena *arena, const struct result *baseline, struct request *request,
                  struct error *error);

/* Fails if a value that has a limit is null. `whose` names the result in the message. */
int check_all_counted(struct arena *arena, const struct result *result, const char *whose,
                      const limit_vec *limits, struct error *error);

/*
 * Fills in the comparisons, the verdict and the causes from checked->result. Fails if a value is
 * missing, or was not obtained as the baseline's was.
 */
int check_judge(struct arena *arena, const struct check_task *task, struct check_result *checked,
                struct error *error);

/* Returns how many runs the task needs in all, given the one or more that `so_far` holds. */
unsigned check_runs_needed(const struct check_task *task, const struct result *so_far);

/* Is it surely another count than the baseline's, by however little? For a suite's --update. */
bool check_has_moved(const struct result *baseline, const struct result *result);
