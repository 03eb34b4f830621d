#include "run/own_functions.h"

#include <string.h>

#include "run/simulator_breakdown.h"
#include "simulate/code_reader.h"
#include "symbols/demangle.h"
#include "symbols/libraries.h"
#include "symbols/names.h"

struct function {
    const char *name; /* NULL for a library's. */
    const char *file;
    bool is_known;
};

struct sharing {
    struct arena scratch;
    struct code_reader reader;
    struct map functions; /* From a frame to a struct function. */
    struct map owners;    /* From a path's number to the function that is charged for it. */
    struct function rest;
};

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

static struct function *owner_of_path(struct sharing *s)
{
    const struct sim_path *path = &s->reader.entry.path;
    struct frame frame = s->reader.frame;
    struct function *function = MAP_GET(&s->scratch, &s->functions, frame, struct function);

    if (function && !function->is_known)
        *function = (struct function){own_name(&s->scratch, frame), frame.binary->name, true};
    if (function && function->name)
        return function;

    struct function **callers = map_find(&s->owners, &path->parent, sizeof(path->parent));
    return callers ? *callers : &s->rest;
}

own_sum_vec own_functions_sum(struct arena *arena, const struct simulation *simulation,
                              const struct segments *segments)
{
    struct address_spaces spaces;
    struct sharing s = {.reader = {simulation->journal, &spaces, .began = simulation->ended},
                        .rest.name = "[libraries alone]"};
    struct map positions = {
        0}; /* From a function and a benchmark to a position in `sums`, plus 1. */
    own_sum_vec sums = {0};

    address_spaces_open(&spaces, &s.scratch, simulation->ended.tv_sec);
    while (code_reader_next(&s.reader, SIM_PATH)) {
        const struct segment *segment = segment_of_record(segments, s.reader.offset);
        struct function *owner = owner_of_path(&s);
        struct function **slot =
            MAP_GET(&s.scratch, &s.owners, s.reader.entry.path.id, struct function *);

        if (slot)
            *slot = owner;
        if (!segment || segment->weight != 1)
            continue;

        const uintptr_t key[] = {(uintptr_t)owner, segment->benchmark};
        size_t *at = MAP_GET(&s.scratch, &positions, key, size_t);
        if (at && !*at &&
            VEC_ADD(arena, &sums,
                    (struct own_sum){arena_keep(arena, owner->name), arena_keep(arena, owner->file),
                                     segment->benchmark}))
            *at = sums.count;
        if (at && *at && sums.items)
            sums.items[*at - 1].cost += (uint64_t)s.reader.entry.path.cost;
    }
    address_spaces_close(&spaces);
    arena->failed |= s.scratch.failed;
    arena_free(&s.scratch);
    return sums;
}

void own_functions_add(struct arena *arena, own_sum_vec sums, size_t output, struct counts *counts)
{
    VEC_FOR (sum, &sums) {
        if (arena->failed)
            return;

        const struct row *row =
            counts->are_benchmarks ? &counts->regions.items[sum->benchmark] : NULL;
        int64_t cost = (int64_t)sum->cost / (row ? (int64_t)row->calls : 1);

        if (cost > 0)
            VEC_ADD(arena, &(row ? row->values : counts->values).items[output].own_functions,
                    (struct function_count){sum->name, sum->file, cost});
    }
}
