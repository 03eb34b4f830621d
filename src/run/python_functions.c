#include "run/python_functions.h"

#include <stdlib.h>
#include <string.h>

#include "process/environment.h"
#include "simulate/code_reader.h"
#include "symbols/names.h"

#define PREFIX "py::"

bool python_functions_are_wanted(char *const *environment)
{
    const char *value = environment_value(environment, "PYTHONPERFSUPPORT");

    return value && strtol(value, NULL, 10) != 0;
}

static bool are_simulated(const term_vec *terms)
{
    VEC_FOR (term, terms)
        if (!source_is_simulator(term->counter->source))
            return false;
    return terms->count > 0;
}

int python_functions_prepare(struct arena *arena, const struct plan *plan,
                             struct sim_settings *settings)
{
    VEC_FOR (output, &plan->outputs) {
        term_vec terms = {0};

        if (linear_terms(arena, &output->expression, &terms) && are_simulated(&terms)) {
            simulation_ask_for_paths(settings, &terms);
            settings->options |= SIM_GENERATED_PATHS;
            return (int)(output - plan->outputs.items);
        }
    }
    return -1;
}

/* Python writes py::FUNCTION:PATH. The folder is left out, as it differs between checkouts. */
static const char *name_in_script(struct arena *arena, struct frame frame)
{
    const char *name = frame.binary->kind == BINARY_JIT ? frame_function(frame).name : NULL;
    const char *colon = name && strncmp(name, PREFIX, strlen(PREFIX)) == 0
                            ? strchr(name + strlen(PREFIX), ':')
                            : NULL;

    return colon ? arena_printf(arena, "%.*s:%s", (int)(colon - name), name, basename(colon + 1))
                 : NULL;
}

/* Returns a map from each name to its count. Adds to `rest` what no function of a script ran. */
static struct map sum_paths(struct arena *scratch, const struct simulation *simulation,
                            int64_t *rest)
{
    struct address_spaces spaces;
    struct code_reader reader = {simulation->journal, &spaces, .began = simulation->ended};
    struct map sums = {0};

    /* A file's time comes from a coarser clock, which can lag. */
    address_spaces_open(&spaces, scratch, simulation->began.tv_sec - 1);
    while (code_reader_next(&reader, SIM_PATH)) {
        const char *name = name_in_script(scratch, reader.frame);
        int64_t *sum =
            name ? map_value(map_entry(scratch, &sums, name, strlen(name) + 1, sizeof(*sum)))
                 : rest;

        if (sum)
            *sum += reader.entry.path.cost;
    }
    address_spaces_close(&spaces);
    return sums;
}

static void add_function(struct arena *arena, struct value *value, const char *name, int64_t count)
{
    if (count > 0)
        VEC_ADD(arena, &value->functions,
                (struct function_count){arena_keep(arena, name), NULL, count});
}

void python_functions_replace(struct arena *arena, const struct simulation *simulation,
                              struct value *value)
{
    struct arena scratch = {0};
    int64_t rest = 0;
    struct map sums = sum_paths(&scratch, simulation, &rest);

    if (sums.entries.count && !value->reason.cause) {
        value->functions.count = 0;
        VEC_FOR (entry, &sums.entries)
            add_function(arena, value, (*entry)->key, *(const int64_t *)(*entry)->value);
        add_function(arena, value, "[outside Python's functions]", rest);
    }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}
