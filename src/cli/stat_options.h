/* The options of `hwcount stat`. */
#pragma once

#include "cli/cli.h"
#include "run/options.h"

/* Fills in `options`, and the request and format of `cli`. */
int stat_options_parse(struct cli *cli, int argc, char **argv, struct run_options *options);
