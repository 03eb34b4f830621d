/* `hwcount check --suite`: judges many benchmarks against one baseline file. */
#pragma once

#include "cli/check_options.h"

/* Returns and sets what a subcommand does. */
int check_suite(struct cli *cli, const struct check_options *options);
