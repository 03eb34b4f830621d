/* Measures one command and judges it. Each benchmark of a suite goes through this too. */
#pragma once

#include "check/choose_options.h"

/* Fails if the task's baseline cannot serve, unless it is being replaced. */
int check_accept_baseline(struct arena *arena, const struct check_task *task, struct error *error);

/* Runs the command, and fills in checked->result. Fails unless all that has a limit was counted. */
int check_measure(struct runner *runner, const struct plan *plan, struct check_setup *setup,
                  struct check_result *checked, struct error *error);

/*
 * Judges checked->result, if there is a baseline. With --update, the baseline's figures are shown
 * where they can be, but decide nothing.
 */
int check_conclude(struct arena *arena, const struct check_task *task, struct check_result *checked,
                   struct error *error);
