/* Offers the options of options/table.h to the subcommands' parsers. */
#pragma once

#include "cli/cli.h"

/* Children for a subcommand's argp. They are empty until table_options_prepare() has run. */
extern struct argp cli_events_argp;      /* What to count, such as -e. */
extern struct argp cli_event_files_argp; /* Of those, --event-files alone. */
extern struct argp cli_simulate_argp;    /* --simulate, and the simulator's options. */
extern struct argp cli_series_argp;      /* How often and for how long a command runs. */
extern struct argp cli_command_argp;     /* Its input and its environment. */
extern struct argp cli_verdict_argp;     /* --max-increase and --regions. */

void table_options_prepare(void);

/* Parses an option of the table into cli->options, as for a subcommand's own name for it. */
error_t cli_take_option(struct cli *cli, const char *name, const char *value);
