#include "run/path_functions.h"

#include <string.h>

struct sharing {
    struct arena scratch;
    struct code_reader reader;
    frame_namer *name_of;
    struct map of_frames; /* From a frame to a struct named_frame. */
    struct map of_names;  /* From a name to its struct function_count. */
    struct map of_paths;  /* From a path's number to the function that is charged for it. */
};

struct named_frame {
    const struct function_count *function; /* NULL if its caller is charged. */
    bool is_known;
};

static const struct function_count *function_of_frame(struct sharing *s, struct frame frame)
{
    struct named_frame *named = MAP_GET(&s->scratch, &s->of_frames, frame, struct named_frame);

    if (!named || named->is_known)
        return named ? named->function : NULL;

    struct function_count found = s->name_of(&s->scratch, frame), *function = NULL;

    if (found.name)
        function = map_value(
            map_entry(&s->scratch, &s->of_names, found.name, strlen(found.name), sizeof(found)));
    if (function && !function->name)
        *function = found;
    *named = (struct named_frame){function, true};
    return function;
}

static const struct function_count *function_of_path(struct sharing *s,
                                                     const struct function_count *rest)
{
    const struct sim_path *path = &s->reader.entry.path;
    const struct function_count *function = function_of_frame(s, s->reader.frame);
    const struct function_count **callers =
        map_find(&s->of_paths, &path->parent, sizeof(path->parent));

    if (!function)
        function = callers ? *callers : rest;

    const struct function_count **slot =
        MAP_GET(&s->scratch, &s->of_paths, path->id, const struct function_count *);
    if (slot)
        *slot = function;
    return function;
}

path_sum_vec path_functions_sum(struct arena *arena, const struct simulation *simulation,
                                const struct segments *segments, frame_namer *name_of,
                                const char *rest)
{
    const struct function_count other = {.name = rest};
    struct address_spaces spaces;
    struct sharing s = {.reader = {simulation->journal, &spaces, .began = simulation->ended},
                        .name_of = name_of};
    /* From a function and a benchmark to a position in `sums`, plus 1. */
    struct map positions = {0};
    path_sum_vec sums = {0};

    /* A file's time comes from a coarser clock, which can lag. */
    address_spaces_open(&spaces, &s.scratch, simulation->began.tv_sec - 1);
    while (code_reader_next(&s.reader, SIM_PATH)) {
        const struct function_count *function = function_of_path(&s, &other);
        const struct segment *segment = segment_of_record(segments, s.reader.offset);

        if (!segment || !segment->weight)
            continue;

        const uintptr_t key[] = {(uintptr_t)function, segment->benchmark};
        size_t *at = MAP_GET(&s.scratch, &positions, key, size_t);
        if (at && !*at &&
            VEC_ADD(arena, &sums,
                    (struct path_sum){
                        {arena_keep(arena, function->name), arena_keep(arena, function->file)},
                        segment->benchmark}))
            *at = sums.count;
        if (at && *at && sums.items)
            sums.items[*at - 1].function.count += segment->weight * s.reader.entry.path.cost;
    }
    address_spaces_close(&spaces);
    arena->failed |= s.scratch.failed;
    arena_free(&s.scratch);
    return sums;
}

struct value *value_in_benchmark(struct counts *counts, size_t benchmark, size_t output)
{
    return &(counts->are_benchmarks ? counts->regions.items[benchmark].values : counts->values)
                .items[output];
}

void add_for_one_iteration(struct arena *arena, const struct counts *counts, struct path_sum sum,
                           function_count_vec *list)
{
    int64_t iterations =
        counts->are_benchmarks ? (int64_t)counts->regions.items[sum.benchmark].calls : 1;

    sum.function.count = (sum.function.count + iterations / 2) / iterations;
    if (sum.function.count > 0)
        VEC_ADD(arena, list, sum.function);
}
