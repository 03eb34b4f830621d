#include "run/own_functions.h"

#include <string.h>

#include "run/simulator_breakdown.h"
#include "symbols/demangle.h"
#include "symbols/libraries.h"
#include "symbols/names.h"

int own_functions_prepare(struct arena *arena, const struct plan *plan,
                          struct sim_settings *settings)
{
    int index = simulator_estimate_in(plan);
    term_vec terms = {0};

    if (index < 0 || !linear_terms(arena, &plan->outputs.items[index].expression, &terms))
        return -1;
    simulation_ask_for_paths(settings, &terms);
    return index;
}

/* Without its parameters, a function is still itself when they change. */
static const char *own_name(struct arena *arena, struct frame frame)
{
    struct binary *binary = frame.binary;

    if (binary->kind != BINARY_FILE || is_library_file(binary->name))
        return NULL;
    if (!binary->elf && !binary_is_readable(binary))
        return basename(binary->name);

    const char *whole = symbol_name(binary, frame_function(frame));
    const char *name = name_abbreviated(arena, name_without_parameters(arena, whole));
    return is_library_function(name) ? NULL : name;
}

static struct function_count own_function(struct arena *arena, struct frame frame)
{
    return (struct function_count){own_name(arena, frame), frame.binary->name};
}

path_sum_vec own_functions_sum(struct arena *arena, const struct simulation *simulation,
                               const struct segments *segments)
{
    return path_functions_sum(arena, simulation, segments, own_function, "[libraries alone]");
}

void own_functions_add(struct arena *arena, path_sum_vec sums, size_t output, struct counts *counts)
{
    for (size_t i = 0; i < sums.count && !arena->failed; i++)
        add_for_one_iteration(
            arena, counts, sums.items[i],
            &value_in_benchmark(counts, sums.items[i].benchmark, output)->own_functions);
}
