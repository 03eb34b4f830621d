#include "result/profile_timeline.h"

#include <sys/param.h>

#include "base/map.h"

/* Rows last 1, 2 or 5 times a power of ten, as the slices do. */
static size_t slices_in_a_row(const struct timeline *timeline, size_t max_rows)
{
    static const unsigned steps[] = {1, 2, 5};

    for (size_t power = 1; max_rows; power *= 10)
        for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
            if (timeline_slices(timeline) <= max_rows * steps[i] * power)
                return steps[i] * power;
    return 1;
}

static void add_leaves(struct arena *arena, const struct profile *profile, size_t slices_in_row,
                       profile_row_vec *rows)
{
    struct map amounts = {0}; /* From a row and a function to its own amount there. */

    VEC_FOR (path, &profile->paths)
        for (size_t i = 0; i < path->leaf_count; i++) {
            const struct path_leaf *leaf = &path->leaves[i];
            const size_t key[] = {leaf->slice / slices_in_row,
                                  profile->locations.items[leaf->location].function};
            uint64_t *amount = MAP_GET(arena, &amounts, key, uint64_t);
            struct profile_row *row = &rows->items[key[0]];

            if (!amount)
                return;
            row->total += leaf->weight;
            *amount += leaf->weight;
            if (*amount <= row->self)
                continue;
            row->self = *amount;
            row->name = profile->functions.items[key[1]].name;
            row->file = profile->functions.items[key[1]].file;
        }
}

profile_row_vec profile_timeline_rows(struct arena *arena, const struct profile *profile,
                                      size_t max_rows)
{
    const struct timeline *timeline = &profile->timeline;
    size_t slices_in_row = slices_in_a_row(timeline, max_rows);
    uint64_t length = slices_in_row * timeline->slice;
    struct arena scratch = {0};
    profile_row_vec rows = {0};

    for (uint64_t from = timeline->from; length && from < timeline->to; from += length)
        VEC_ADD(arena, &rows,
                (struct profile_row){ROW_SLICE, "", .has_self = true, .has_total = true,
                                     .is_timed = true, .from = from,
                                     .to = MIN(from + length, timeline->to)});
    if (rows.count && !arena->failed)
        add_leaves(&scratch, profile, slices_in_row, &rows);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return rows;
}
