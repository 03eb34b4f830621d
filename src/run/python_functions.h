/*
 * Shares a simulated count out among a Python script's functions. With PYTHONPERFSUPPORT set,
 * Python 3.12 and later call each function through a few generated instructions of its own, which
 * they name in /tmp/perf-PID.map.
 */
#pragma once

#include "result/result.h"
#include "simulate/launch.h"

/* `environment` is the one that the command gets. */
bool python_functions_are_wanted(char *const *environment);

/*
 * Has the simulator charge each instruction to the innermost generated code that has not returned.
 * It can do so for one event. Returns the index of that output, or -1 if none will do.
 */
int python_functions_prepare(struct arena *arena, const struct plan *plan,
                             struct sim_settings *settings);

/* Replaces the value's functions, unless the run named no function of a script. */
void python_functions_replace(struct arena *arena, const struct simulation *simulation,
                              struct value *value);
