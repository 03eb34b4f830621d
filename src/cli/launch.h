/* What the subcommands that launch a command share. */
#pragma once

#include "cli/cli.h"

/* -r, --warmup, --passes, --strict and --timeout, into cli->run and cli->series. */
extern const struct argp launch_argp;
/* That, and all else that `compare` and `check` share. */
extern const struct argp_child launch_judging_children[];

/* The value of an option, without the spaces around it. */
struct word option_word(struct cli *cli, const char *text);
int option_time(struct cli *cli, const char *option, const char *text, bool may_be_zero,
                int64_t *ns);
int option_count(struct cli *cli, const char *option, const char *text, uint64_t min, uint64_t max,
                 uint64_t *count);
int option_ids(struct cli *cli, const char *option, const char *text, pid_vec *ids);
/* "2%" or "2" becomes 0.02. */
int option_percent(struct cli *cli, const char *option, struct word word, double *share);

/* For ARGP_KEY_ARG: this argument and all that follow are the command. */
error_t launch_take_command(struct cli *cli, struct argp_state *state);

/* Plans the request, or the default events, and opens the report's destination. */
int launch_plan(struct cli *cli, struct plan *plan);

/* Runs the command, or the series. Returns as measure() does. */
int launch_series(struct cli *cli, const struct plan *plan, struct result *result);

/* Adds where the result was taken, and how to read its sets. */
void launch_describe(struct cli *cli, struct result *result);

/* Says why, for any outcome but OUTCOME_COUNTED, and returns the exit status. */
int report_not_run(struct cli *cli, enum outcome outcome, const struct result *result);

/* 0, unless --strict objects to the result: it then says why, and returns the exit status. */
int enforce_strict(struct cli *cli, const struct result *result);
