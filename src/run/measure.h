/* Runs a plan once, pass by pass, and evaluates its result. */
#pragma once

#include "run/options.h"
#include "run/outcome.h"
#include "run/runner.h"

/* The result lives in `arena`. */
enum outcome measure(struct runner *runner, struct arena *arena, const struct plan *plan,
                     const struct run_options *options, struct result *result, struct error *error);
