/* What to tell someone who types the options or subcommands of perf or hyperfine. */
#pragma once

#include "base/arena.h"

/* For an option, with its dashes, that our `subcommand` lacks. NULL if no such tool has it. */
const char *other_tools_option(struct arena *arena, const char *subcommand, const char *option);

/* For a first argument that is a subcommand of perf, or `help`. NULL for any other. */
const char *other_tools_subcommand(const char *name);

/*
 * For a long option's value, or with `option` "" a plain argument, that has another meaning in the
 * other tool. NULL for any other.
 */
const char *other_tools_hint(const char *subcommand, const char *option, const char *value);
