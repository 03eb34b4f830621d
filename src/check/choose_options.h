/*
 * Decides how a check measures and judges. From the weakest to the strongest, its options are the
 * defaults; what the baseline's result shows of how it was made; the options that the baseline
 * keeps; those of the command line; and those of a suite's line.
 */
#pragma once

#include "analyze/check.h"
#include "run/measure_options.h"

/* The lists are those of options/lists.h. */
struct option_sources {
    char **command;
    const struct result *baseline; /* NULL if there is none yet. */
    bool updates;
    string_vec given; /* From the command line, with paths named from the commands' folder. */

    bool is_in_suite; /* The rest is only for a suite. */
    bool has_same_line;
    string_vec line;
    string_vec old_line; /* The line's options when the baseline was made. */
};

/* One command that is ready to be planned, measured and judged. */
struct check_setup {
    struct measure_options options;
    struct check_task task;
    string_vec kept; /* The options for a new baseline. A suite's line keeps its own. */
};

int check_choose_options(struct machine *machine, const struct option_sources *sources,
                         struct check_setup *setup, struct error *error);
