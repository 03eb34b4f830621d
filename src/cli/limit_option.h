/* The option --max-increase, which check and compare share. */
#pragma once

#include "analyze/limits.h"
#include "cli/cli.h"

/* Adds the limit. It warns if that replaces one of the limits from position `first_given` on. */
int option_limit(struct cli *cli, const char *text, limit_vec *limits, size_t first_given);
