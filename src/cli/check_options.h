/* The options of `hwcount check`, on its command line and in the lines of a suite. */
#pragma once

#include "analyze/limits.h"
#include "cli/cli.h"
#include "cli/suite_file.h"

/* What check adds to cli->options. */
struct check_options {
    const char *baseline;
    bool updates;
    limit_vec limits;
    size_t first_limit_given; /* Those before it are defaults, which may be replaced silently. */

    const char *suite; /* NULL for one command. The rest is only for a suite. */
    string_vec patterns;
    substitution_vec defines;
    size_t jobs;
};

/* Parses the command line into `options` and cli->options. */
int check_options_parse(struct cli *cli, int argc, char **argv, struct check_options *options);

/* Parses a line of a suite on top of what the command line left in `options` and cli->options. */
int check_options_parse_line(struct cli *cli, const struct suite_line *line,
                             struct check_options *options);
