/* The ways to look at a profile, which `record` and `report` share. */
#pragma once

#include "cli/cli.h"
#include "profile/profile.h"

/* --top, --folded and --flamegraph, into cli->views. */
extern const struct argp views_argp;

/* Checks that the files can be written. */
int views_open(struct cli *cli);

/* Writes the files, and puts the report on the page. */
int views_show(struct cli *cli, struct page *page, const struct profile *profile);
