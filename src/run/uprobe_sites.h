/* Finds a function in the files that a measurement's subject runs, to put uprobes on it. */
#pragma once

#include "plan/uprobe.h"
#include "run/options.h"

/* The measurement for which uprobes are wanted. */
struct uprobe_use {
    const struct run_options *run;
    bool is_profile, runs_other_commands;
};

/* The `find` of a struct uprobe_finder, whose context is a struct uprobe_use. */
struct uprobe_sites uprobe_sites_find(struct arena *arena, const void *context,
                                      struct call_target call);
