#include "run/script_functions.h"

#include <string.h>

#include "simulate/code_reader.h"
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

/* Returns the function that a path is charged to: its own, or else that of its caller. */
static const char *function_of_path(struct arena *scratch, struct map *known,
                                    const struct code_reader *reader)
{
    const struct sim_path *path = &reader->entry.path;
    const char **of_caller = map_find(known, &path->parent, sizeof(path->parent));
    const char **name = MAP_GET(scratch, known, path->id, const char *);

    if (name && !*name)
        *name = frame_script_function(scratch, reader->frame).name;
    if (name && !*name && of_caller)
        *name = *of_caller;
    return name ? *name : NULL;
}

/* Returns a map whose values are struct script_sum. It is empty if no function has a name. */
static struct map sum_paths(struct arena *scratch, const struct simulation *simulation,
                            const struct segments *segments)
{
    struct address_spaces spaces;
    struct code_reader reader = {simulation->journal, &spaces, .began = simulation->ended};
    struct map names = {0};
    struct map sums = {0};
    bool has_names = false;

    /* A file's time comes from a coarser clock, which can lag. */
    address_spaces_open(&spaces, scratch, simulation->began.tv_sec - 1);
    while (code_reader_next(&reader, SIM_PATH)) {
        const char *name = function_of_path(scratch, &names, &reader);
        const struct segment *segment = segment_of_record(segments, reader.offset);

        if (!segment || !segment->weight)
            continue;

        const uintptr_t key[] = {(uintptr_t)name, segment->benchmark};
        struct script_sum *sum = MAP_GET(scratch, &sums, key, struct script_sum);
        if (sum)
            *sum = (struct script_sum){name ? name : OUTSIDE_SCRIPTS, segment->benchmark,
                                       sum->count + segment->weight * reader.entry.path.cost};
        has_names |= name != NULL;
    }
    address_spaces_close(&spaces);
    return has_names ? sums : (struct map){0};
}

script_sum_vec script_functions_sum(struct arena *arena, const struct simulation *simulation,
                                    const struct segments *segments, struct run_info *run)
{
    struct arena scratch = {0};
    struct map of_paths = sum_paths(&scratch, simulation, segments);
    struct map positions = {0}; /* From a benchmark and a name to a position in `sums`, plus 1. */
    script_sum_vec sums = {0};

    VEC_FOR (entry, &of_paths.entries) {
        const struct script_sum *part = (*entry)->value;
        const char *key = arena_printf(&scratch, "%zu %s", part->benchmark, part->name);
        size_t *at = map_value(map_entry(&scratch, &positions, key, strlen(key), sizeof(*at)));

        if (at && !*at &&
            VEC_ADD(arena, &sums,
                    (struct script_sum){arena_keep(arena, part->name), part->benchmark}))
            *at = sums.count;
        if (at && *at && sums.items)
            sums.items[*at - 1].count += part->count;
    }
    if (!sums.count && !segments && range_server_runtime(&simulation->server) == RUNTIME_OLD_PYTHON)
        VEC_ADD(arena, &run->warnings,
                arena_join(arena, "no functions of a script were found", "; ",
                           runtime_remedy(RUNTIME_OLD_PYTHON)));
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return sums;
}

static struct value *value_of(struct counts *counts, const struct script_sum *sum, size_t output)
{
    return &(counts->are_benchmarks ? counts->regions.items[sum->benchmark].values : counts->values)
                .items[output];
}

void script_functions_replace(struct arena *arena, script_sum_vec sums, size_t output,
                              struct counts *counts)
{
    if (arena->failed || counts->values.items[output].reason.cause)
        return;
    VEC_FOR (sum, &sums)
        value_of(counts, sum, output)->functions.count = 0;
    VEC_FOR (sum, &sums) {
        int64_t iterations =
            counts->are_benchmarks ? (int64_t)counts->regions.items[sum->benchmark].calls : 1;
        int64_t count = (sum->count + iterations / 2) / iterations;

        if (count > 0)
            VEC_ADD(arena, &value_of(counts, sum, output)->functions,
                    (struct function_count){sum->name, NULL, count});
    }
}
