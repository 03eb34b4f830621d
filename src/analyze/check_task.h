/* What a check is asked to do: which runs it accepts, and which limit each value has. */
#pragma once

#include "analyze/limits.h"

struct check_task {
    const struct result *baseline; /* NULL if --update is making the first. */
    limit_vec limits;
    limit_vec own_limits; /* Those given for this very command, which must name something. */
    bool updates, ignores_failure, is_strict;
    bool picks_events;      /* The user named the events, and may have left some out. */
    bool compares_commands; /* Another command than the baseline's gets a warning. */
    unsigned runs;          /* As given with -r, or 0. */
    /* If variables are new since the baseline: the same run with as many more again. Or NULL. */
    const struct result *with_more_variables;
};

/* Fails unless the baseline is a sound run of a command, and has all that the limits name. */
int check_accept(struct arena *arena, const struct check_task *task, struct error *error);

/* Is it judged against a baseline of version 0.1.0? Such a baseline keeps its verdicts. */
bool check_follows_first_version(const struct check_task *task);

/*
 * May a run that ended so be judged or saved? A program that crashes or gives up early does less
 * work, so --ignore-failure covers only the way in which it failed before: in the baseline, or for
 * a new baseline in the runs `so_far`.
 */
bool check_accepts_exit(const struct check_task *task, struct exit_info so_far,
                        struct exit_info exit);

/*
 * Beside sim-cycles, which includes their cost, instructions and system calls are only shown,
 * unless a limit names them.
 */
bool check_only_shows(const struct check_task *task, const value_vec *values,
                      const struct value *value);

/*
 * Returns the limit for one of `values`, or NULL if it is not judged. `region` is NULL for the
 * whole run. A ratio, and what varies with the machine's load, are judged only if a limit names
 * them.
 */
const struct limit *check_limit_of(const struct check_task *task, const char *region,
                                   const value_vec *values, const struct value *value);

/* Fails if a value that has a limit is null, or none has one. `whose` names the result. */
int check_all_counted(struct arena *arena, const struct check_task *task,
                      const struct result *result, const char *whose, struct error *error);

/* Fails because no value of the result has a limit. */
int check_refuse_nothing_to_judge(const struct result *result, struct error *error);
