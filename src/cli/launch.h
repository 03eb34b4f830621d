/* What the subcommands that run a command share. */
#pragma once

#include "cli/outputs.h"
#include "cli/table_options.h"
#include "options/values.h"

/* For ARGP_KEY_ARG: this argument and all that follow are the command. */
error_t launch_take_command(struct cli *cli, struct argp_state *state);

/* A measurement that is ready to run. */
struct launch {
    struct measure_options options; /* The user's, with the defaults filled in. */
    struct plan plan;
};

/* Plans the request, or else the default events, and opens the report's destination. */
int launch_plan(struct cli *cli, const struct measure_options *options, struct launch *launch);

/* Returns the one runner of this process, which main() closes; or NULL, with cli->error. */
struct runner *launch_runner(struct cli *cli);

/* Runs the command, as often as the options say. */
enum outcome launch_series(struct cli *cli, const struct launch *launch, struct result *result);

/*
 * Adds where and when the run took place. `is_saved` if it is written as JSON whatever the format.
 */
void launch_describe_run(struct cli *cli, struct run_info *run, bool is_saved);
/* Adds that, and how to read the result's sets of metrics. */
void launch_describe(struct cli *cli, const struct launch *launch, struct result *result);

/* For any outcome but OUTCOME_COUNTED: says why, and sets the exit status. */
int report_not_run(struct cli *cli, enum outcome outcome, const struct result *result);

/* If --strict does not accept the result, says why and sets the exit status to EXIT_TROUBLE. */
int enforce_strict(struct cli *cli, const struct result *result);
