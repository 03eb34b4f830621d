/* Everything that describes one measurement, and the plan that is made from it. */
#pragma once

#include "analyze/limits.h"
#include "event/request.h"
#include "run/series.h"

struct measure_options {
    struct request request;
    enum purpose purpose;
    enum simulate simulate;
    struct simulator_options simulator;
    struct run_options run;
    struct series_options series;
    bool runs_other_commands; /* The plan also serves for others than `run.command`. */
    limit_vec limits;         /* Those of --max-increase. */
    tag_vec tags;
    bool has_chosen_stability;
};

/* Returns the framework whose benchmarks the command runs, or NULL. */
const struct framework *measure_recognise_framework(struct arena *arena,
                                                    const struct run_options *run);

/* Plans the request, which must name at least one event, for the way that it will be run. It fills
 * in the framework if --benchmarks named none. */
int measure_plan(struct machine *machine, struct measure_options *options, struct plan *plan,
                 struct error *error);
