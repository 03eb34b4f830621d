/* The options of `hwcount stat`. */
#pragma once

#include "cli/cli.h"

int stat_options_parse(struct cli *cli, int argc, char **argv);
