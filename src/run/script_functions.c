#include "run/script_functions.h"

#include <string.h>

#include "symbols/names.h"
#include "symbols/script_names.h"

static bool are_simulated(const term_vec *terms)
{
    VEC_FOR (term, terms)
        if (!source_is_simulator(term->counter->source))
            return false;
    return terms->count > 0;
}

int script_functions_prepare(struct arena *arena, const struct plan *plan,
                             struct sim_settings *settings)
{
    term_vec chosen_terms = {0};
    int chosen = -1;

    VEC_FOR (output, &plan->outputs) {
        term_vec terms = {0};

        /* Among check's default events, the estimate of time is not the first, but is judged. */
        if ((chosen < 0 || strcmp(output->name, "sim-cycles") == 0) &&
            linear_terms(arena, &output->expression, &terms) && are_simulated(&terms)) {
            chosen = (int)(output - plan->outputs.items);
            chosen_terms = terms;
        }
    }
    if (chosen >= 0) {
        simulation_ask_for_paths(settings, &chosen_terms);
        settings->options |= SIM_GENERATED_PATHS;
    }
    return chosen;
}

static struct function_count script_function(struct arena *arena, struct frame frame)
{
    return (struct function_count){frame_script_function(arena, frame).name};
}

path_sum_vec script_functions_sum(struct arena *arena, const struct simulation *simulation,
                                  const struct segments *segments, struct run_info *run)
{
    path_sum_vec sums =
        path_functions_sum(arena, simulation, segments, script_function, OUTSIDE_SCRIPTS);

    VEC_FOR (sum, &sums)
        if (sum->function.name && strcmp(sum->function.name, OUTSIDE_SCRIPTS) != 0)
            return sums;
    if (!segments && range_server_runtime(&simulation->server) == RUNTIME_OLD_PYTHON)
        VEC_ADD(arena, &run->warnings,
                arena_join(arena, "no functions of a script were found", "; ",
                           runtime_remedy(RUNTIME_OLD_PYTHON)));
    return (path_sum_vec){0};
}

void script_functions_replace(struct arena *arena, path_sum_vec sums, size_t output,
                              struct counts *counts)
{
    if (arena->failed || counts->values.items[output].reason.cause)
        return;
    VEC_FOR (sum, &sums)
        value_in_benchmark(counts, sum->benchmark, output)->functions.count = 0;
    VEC_FOR (sum, &sums)
        add_for_one_iteration(arena, counts, *sum,
                              &value_in_benchmark(counts, sum->benchmark, output)->functions);
}
