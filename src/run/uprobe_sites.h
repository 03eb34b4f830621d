/* Finds a function in the files that a measurement's subject runs, to put uprobes on it. */
#pragma once

#include "plan/uprobe.h"

/* The `find` of a struct uprobe_finder, whose context is a struct measure_options. */
struct uprobe_sites uprobe_sites_find(struct arena *arena, const void *context,
                                      struct call_target call);
