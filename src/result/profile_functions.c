#include "result/profile_functions.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

static int heavier_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_weight(const void *a, const void *b)
{
    const struct function *x = *(const struct function *const *)a;
    const struct function *y = *(const struct function *const *)b;

    if (x->self != y->self)
        return heavier_first(x->self, y->self);
    return x->total != y->total ? heavier_first(x->total, y->total) : strcmp(x->name, y->name);
}

static void sum_and_sort(struct arena *scratch, struct profile *profile)
{
    size_t count = profile->functions.count;
    const struct function_amounts *amounts = profile_amounts(scratch, profile, NULL);
    struct function *unsorted = arena_array(scratch, count, sizeof(*unsorted));
    const struct function **order = arena_array(scratch, count, sizeof(*order));
    uint32_t *new_position = arena_array(scratch, count, sizeof(*new_position));

    if (scratch->failed)
        return;
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = profile->functions.items[i];
        unsorted[i].self = amounts[i].self;
        unsorted[i].total = amounts[i].total;
        unsorted[i].calls = amounts[i].calls;
        order[i] = &unsorted[i];
    }
    qsort(order, count, sizeof(*order), by_weight);
    for (size_t i = 0; i < count; i++) {
        profile->functions.items[i] = *order[i];
        new_position[order[i] - unsorted] = (uint32_t)i;
    }
    VEC_FOR (location, &profile->locations)
        location->function = new_position[location->function];
    VEC_FOR (site, &profile->call_sites)
        site->function = new_position[site->function];
}

void profile_sum_functions(struct arena *arena, struct profile *profile)
{
    struct arena scratch = {0};

    sum_and_sort(&scratch, profile);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

uint64_t *profile_location_amounts(struct arena *arena, const struct profile *profile)
{
    uint64_t *amounts = arena_array(arena, profile->locations.count, sizeof(*amounts));

    VEC_FOR (path, &profile->paths)
        for (size_t i = 0; amounts && i < path->leaf_count; i++)
            amounts[path->leaves[i].location] += path->leaves[i].weight;
    return amounts;
}

static int by_line_weight(const void *a, const void *b)
{
    const struct source_line *x = a;
    const struct source_line *y = b;

    return x->self != y->self ? heavier_first(x->self, y->self) : (int)(x->number - y->number);
}

/* Returns a map from a function, a source and a line to their amount. */
static struct map sum_lines(struct arena *arena, const struct profile *profile)
{
    const uint64_t *amounts = profile_location_amounts(arena, profile);
    struct map sums = {0};

    for (size_t i = 0; amounts && i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        const struct place *place = &location->places[location->place_count - 1];
        const uint32_t key[] = {location->function, place->source, place->line};
        uint64_t *sum =
            place->source != NO_INDEX && amounts[i] ? MAP_GET(arena, &sums, key, uint64_t) : NULL;

        if (sum)
            *sum += amounts[i];
    }
    return sums;
}

void profile_list_lines(struct arena *arena, struct profile *profile)
{
    struct arena scratch = {0};
    struct map sums = sum_lines(&scratch, profile);
    bool has_lines = false;

    VEC_FOR (function, &profile->functions) {
        /* A profile that was saved without paths has no other record of its lines. */
        if (profile->sources.count)
            memset(&function->lines, 0, sizeof(function->lines));
    }
    VEC_FOR (entry, &sums.entries) {
        const uint32_t *key = (*entry)->key;

        VEC_ADD(arena, &profile->functions.items[key[0]].lines,
                (struct source_line){profile->sources.items[key[1]], key[2],
                                     *(const uint64_t *)(*entry)->value});
    }
    VEC_FOR (function, &profile->functions) {
        has_lines |= function->lines.count > 0;
        if (function->lines.count)
            qsort(function->lines.items, function->lines.count, sizeof(struct source_line),
                  by_line_weight);
    }
    if (!has_lines && profile->functions.count)
        strings_intern(arena, &profile->run.warnings,
                       "no source lines were found; compile with -g, or install debug symbols");
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}
