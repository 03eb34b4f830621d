/* The steps of checking one command, which each benchmark of a suite goes through too. */
#pragma once

#include "analyze/check.h"
#include "cli/check_options.h"
#include "cli/launch.h"

/* Returns the task that the options describe. `baseline` may be NULL. */
struct check_task check_task_of(const struct cli *cli, const struct check_options *options,
                                const struct result *baseline);

/*
 * Sets `wanted` to cli->options, and fills in what they leave open from the result `followed`, or
 * from the defaults if that is NULL.
 */
int check_choose_options(struct cli *cli, const struct check_options *options,
                         const struct result *followed, struct measure_options *wanted);

/* Fails if the task's baseline cannot serve, unless it is being replaced. */
int check_accept_baseline(struct cli *cli, const struct check_task *task);

/*
 * Runs the command, and judges it if there is a baseline. When that fails, it either returns a
 * negative errno, or has said why on standard error and set cli->exit_status.
 */
int check_measure(struct cli *cli, const struct launch *launch, const struct check_task *task,
                  struct check_result *checked);

/*
 * Adds the warnings that help to read the verdict. They are about this check, so a baseline is
 * saved before they are added.
 */
void check_add_warnings(struct arena *arena, const struct check_task *task,
                        struct check_result *checked, bool compares_commands);

/* Keeps other outputs from replacing the baseline. With --update, opens it as `file`. */
int check_open_baseline(struct cli *cli, const struct check_options *options,
                        struct destination *file);

/* Prints a verdict on standard error, unless the whole report went there. */
int check_log_verdict(struct cli *cli, report_printer *print, const void *subject);
