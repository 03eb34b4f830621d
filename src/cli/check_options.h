/* The command line of `hwcount check`. */
#pragma once

#include "check/suite.h"
#include "cli/cli.h"

/* What check adds to cli->options. */
struct check_options {
    const char *baseline;
    bool updates;
    struct suite_task suite; /* Its path is NULL for one command. */
};

int check_options_parse(struct cli *cli, int argc, char **argv, struct check_options *options);
