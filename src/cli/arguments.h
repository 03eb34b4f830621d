/* A look at a subcommand's arguments before argp parses them. */
#pragma once

#include <argp.h>

#include "base/error.h"

/*
 * Warns of an option whose earlier value is lost. Refuses an option of perf or hyperfine that
 * hwcount lacks, and names the equivalent.
 */
int arguments_review(struct arena *arena, const struct argp *argp, const char *subcommand, int argc,
                     char **argv, struct error *error);

/* Tells the user that an option's later value takes the place of an earlier one. */
void warn_of_repeated_option(const char *option, const char *earlier, const char *later);
