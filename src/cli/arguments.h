/* A look at a subcommand's arguments before argp parses them. */
#pragma once

#include "cli/cli.h"

/*
 * Spells out each abbreviation that release 0.1.0 accepted, so that later options do not make it
 * ambiguous. Warns of an option whose earlier value is lost. Refuses an option of perf or hyperfine
 * that hwcount lacks, and names the equivalent.
 */
int arguments_review(struct cli *cli, const struct argp *argp, const char *name, int argc,
                     char **argv);
