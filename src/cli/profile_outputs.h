/* The ways to look at a profile, which `record` and `report` share. */
#pragma once

#include "cli/cli.h"
#include "result/profile.h"

enum { OUTPUT_FOLDED, OUTPUT_FLAMEGRAPH, PROFILE_OUTPUTS };

struct profile_outputs {
    uint64_t top;
    const char *names[PROFILE_OUTPUTS]; /* NULL for a file that is not wanted. */
    struct destination files[PROFILE_OUTPUTS];
};

/* --top, --folded and --flamegraph, into cli->profile_outputs. */
extern const struct argp profile_outputs_argp;

/* Was any output asked for that only a profile can give? */
bool profile_outputs_are_asked(const struct cli *cli);

/* Checks that the files can be written. */
int profile_outputs_open(struct cli *cli);

/* Writes the files, and puts the report on the page. */
int profile_outputs_show(struct cli *cli, struct report_buffer *out, const struct profile *profile);
