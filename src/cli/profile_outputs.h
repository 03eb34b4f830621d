/* The options for looking at a profile, which `record` and `report` share. */
#pragma once

#include "cli/cli.h"
#include "result/profile.h"

enum {
    OUTPUT_FOLDED,
    OUTPUT_FLAMEGRAPH,
    OUTPUT_HTML,
    OUTPUT_PPROF,
    OUTPUT_CALLGRIND,
    PROFILE_OUTPUTS
};

struct profile_outputs {
    uint64_t top;
    struct profile_view view;
    uint64_t from_ns, to_ns;        /* The stretch of --time. `to_ns` is 0 without that option. */
    const char *callers, *annotate; /* Each is a pattern of names, or NULL. */
    const char *names[PROFILE_OUTPUTS]; /* NULL for a file that is not wanted. */
    struct destination files[PROFILE_OUTPUTS];
};

/* Parses those options into cli->profile_outputs. */
extern const struct argp profile_outputs_argp;

/* Tells whether anything was asked for that only a profile can give. */
bool profile_outputs_are_asked(const struct cli *cli);

/* Tells whether anything was asked for that needs the callers, or the debug data. */
bool profile_outputs_need_stacks(const struct cli *cli);
bool profile_outputs_need_debug_data(const struct cli *cli);
bool profile_outputs_need_addresses(const struct cli *cli);

/* Tells whether --timeline or --time was given. */
bool profile_outputs_need_times(const struct cli *cli);

/* Applies --scripts and --time to a saved profile. Fails if it lacks the times that are needed. */
int profile_outputs_cut(struct cli *cli, struct profile *profile);

/* Checks that the files can be written. */
int profile_outputs_open(struct cli *cli);

/* For a saved profile: writes the files, and puts the report in `out`. */
int profile_outputs_show(struct cli *cli, struct report_buffer *out, struct profile *profile);

/* For a new profile, which must not be lost: writes all that it can, even if something fails. */
int profile_outputs_write(struct cli *cli, struct profile *profile);
