/*
 * When the report takes standard output, the command's own output goes to standard error. If the
 * user had sent standard output to a file, this notices that the command did write, and says so.
 */
#pragma once

#include "cli/cli.h"

/* Before the command runs. */
void output_watch_open(struct cli *cli, const struct run_options *run);

/* After it has run, and before hwcount writes to standard error itself. */
void output_watch_close(struct cli *cli);
