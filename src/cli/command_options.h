/*
 * The options of every subcommand that runs a command: its input and environment, tags and exports.
 */
#pragma once

#include "cli/cli.h"

/* launch_argp includes it. */
extern const struct argp command_argp;
