#include "run/simulator_folding.h"

#include <sys/param.h>

/* A path with this share of the whole is kept, however many are left. */
enum { HEAVY_SHARE = 256 };

/* Each parent has been folded before its children, so its own parent is heavy by then. */
static void fold_thinner_than(struct arena *arena, struct path_table *table, uint64_t least)
{
    struct arena scratch = {0};
    struct map folded = {0};
    size_t kept = 0;

    VEC_FOR (each, &table->paths) {
        struct counted_path *path = *each, *parent = path->parent;

        if (parent && parent->parent && (parent->is_folded || parent->total < least)) {
            path->parent = parent->parent;
            path->is_folded = true;
        }

        const uint64_t key[] = {(uintptr_t)path->parent, (uintptr_t)path->function.binary,
                                path->function.offset};
        struct counted_path **same =
            path->is_folded ? MAP_GET(&scratch, &folded, key, struct counted_path *) : NULL;
        if (same && *same) {
            (*same)->weight += path->weight;
            (*same)->calls += path->calls;
            continue;
        }
        if (same)
            *same = path;
        table->paths.items[kept++] = path;
    }
    table->paths.count = kept;
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

/* The same path comes once for each time that its thread's counts were written, or more. */
static void merge_twins(struct arena *arena, struct path_table *table)
{
    struct map firsts = {0};
    size_t kept = 0;

    VEC_FOR (each, &table->paths) {
        struct counted_path *path = *each;

        /* A path that has been merged points to its twin, and has no function. */
        if (path->parent && !path->parent->function.binary)
            path->parent = path->parent->parent;

        const uint64_t key[] = {(uintptr_t)path->parent, (uintptr_t)path->function.binary,
                                path->function.offset, path->is_folded ? 0 : path->site.offset,
                                (uint64_t)path->thread << 1 | path->is_folded};
        struct counted_path **first = MAP_GET(arena, &firsts, key, struct counted_path *);
        if (first && *first) {
            (*first)->weight += path->weight;
            (*first)->calls += path->calls;
            *path = (struct counted_path){*first};
        } else if (first) {
            table->paths.items[kept++] = *first = path;
        }
    }
    table->paths.count = kept;
}

void simulator_fold_paths(struct arena *arena, struct path_table *table)
{
    uint64_t whole = 0;

    if (table->paths.count <= SIM_MAX_PATHS)
        return;
    merge_twins(arena, table);
    for (size_t i = table->paths.count; i-- > 0;) {
        struct counted_path *path = table->paths.items[i];

        whole += path->weight;
        path->total += path->weight;
        if (path->parent)
            path->parent->total += path->total;
    }
    for (uint64_t least = whole / SIM_MAX_PATHS + 1;
         table->paths.count > SIM_MAX_PATHS && least <= whole / HEAVY_SHARE; least *= 2)
        fold_thinner_than(arena, table, least);
}
