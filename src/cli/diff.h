/* `hwcount report --diff`: what changed between two saved files. */
#pragma once

#include "cli/cli.h"

/* Adds the report to `out`, and writes the graph of --flamegraph. */
int diff_show(struct cli *cli, struct report_buffer *out, const char *old_file,
              const char *new_file);
