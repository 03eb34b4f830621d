/* Options about events, for subcommands that do not take all of cli_events_argp. */
#pragma once

#include <argp.h>

/* --event-files alone. */
extern const struct argp cli_event_files_argp;

/* --event-files and --filter, for a subcommand that has an -e of its own. */
extern const struct argp cli_event_names_argp;
