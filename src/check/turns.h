/* Runs a command with other lengths of a turn; analyze/thread_order.h says why. */
#pragma once

#include "analyze/check.h"

/* Should the command be run with one more length, after `tried` others than the usual one? */
bool turns_need_length(const struct check_task *task, const struct result *so_far, unsigned tried);

/* Returns that length. Every check tries the same ones in the same order. */
unsigned turns_other_length(const struct result *so_far, unsigned tried);

/* Adds the simulated values of `run` to the turn samples of `total`. */
void turns_add_samples(struct arena *arena, const struct result *run, struct result *total);
