/* --bencher and --benchmark-action, which `check` and `report` share. */
#pragma once

#include "analyze/suite.h"
#include "cli/cli.h"
#include "saved/file.h"

/* Parses them into cli->tracker_outputs. The functions below do nothing while that is NULL. */
extern const struct argp tracker_outputs_argp;

/* Checks that the files can be written. */
int tracker_outputs_open(struct cli *cli);

/* Each writes the files. A single result is named after its command. */
int tracker_outputs_write_result(struct cli *cli, const struct result *result);
int tracker_outputs_write_suite(struct cli *cli, const struct suite_result *suite);

/* Opens and writes the files for a saved document. Fails if its kind has no values for them. */
int tracker_outputs_write_saved(struct cli *cli, struct saved *saved);
