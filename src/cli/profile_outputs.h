/* The ways to look at a profile, which `record` and `report` share. */
#pragma once

#include "cli/cli.h"
#include "result/profile.h"

/* --top, --folded and --flamegraph, into cli->views. */
extern const struct argp profile_outputs_argp;

/* Checks that the files can be written. */
int profile_outputs_open(struct cli *cli);

/* Writes the files, and puts the report on the page. */
int profile_outputs_show(struct cli *cli, struct report_buffer *out, const struct profile *profile);
