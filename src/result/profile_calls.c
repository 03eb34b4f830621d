#include "result/profile_calls.h"

#include <string.h>

#include "base/map.h"

/* The last path that had something among its callers. Paths count from 1 here. */
struct function_marks {
    size_t outermost, innermost;
    uint64_t leaves; /* The weight of the function's leaves in the path `innermost`. */
    size_t *binary;
};

struct walk {
    struct arena *arena;
    const struct profile *profile;
    struct function_marks *functions;
    struct map sites, pairs, binaries;
    size_t number;
    uint32_t thread;
};

struct marked_site {
    struct call_site site;
    size_t last_path;
};

static uint32_t function_at(const struct walk *w, uint32_t location)
{
    return location == NO_INDEX ? NO_INDEX : w->profile->locations.items[location].function;
}

/* Returns the weight unless the mark says that this path has added it. A leaf leaves no mark. */
static uint64_t once(const struct walk *w, size_t *mark, uint64_t weight, bool is_leaf)
{
    if (!mark || *mark == w->number)
        return 0;
    if (!is_leaf)
        *mark = w->number;
    return weight;
}

static struct call_site *add_call(struct walk *w, uint32_t location, uint32_t callee,
                                  uint64_t weight, bool is_leaf)
{
    const uint32_t key[] = {w->thread, location, callee};
    const uint32_t pair[] = {function_at(w, location), callee};
    const char *file = w->profile->functions.items[callee].file;
    struct marked_site *marked = MAP_GET(w->arena, &w->sites, key, struct marked_site);
    struct function_marks *marks = &w->functions[callee];

    if (!marked)
        return NULL;
    if (!marks->binary)
        marks->binary =
            map_value(map_entry(w->arena, &w->binaries, file, strlen(file), sizeof(size_t)));

    struct call_site *site = &marked->site;
    site->thread = w->thread;
    site->location = location;
    site->function = callee;
    site->total += once(w, &marked->last_path, weight, is_leaf);
    site->outermost += once(w, &marks->outermost, weight, is_leaf);
    site->outermost_from_caller +=
        once(w, MAP_GET(w->arena, &w->pairs, pair, size_t), weight, is_leaf);
    site->outermost_in_binary += once(w, marks->binary, weight, is_leaf);
    return site;
}

static void add_path(struct walk *w, const struct call_path *path)
{
    struct call_site *sites[MAX_STACK_DEPTH];
    uint64_t weight = path_weight(path);
    uint32_t last = NO_INDEX;

    for (size_t i = 0; i < path->depth; last = path->callers[i++])
        sites[i] = add_call(w, last, function_at(w, path->callers[i]), weight, false);
    for (const struct path_leaf *leaf = path->leaves; leaf < path->leaves + path->leaf_count;
         leaf++) {
        uint32_t function = function_at(w, leaf->location);
        struct call_site *site = add_call(w, last, function, leaf->weight, true);

        w->functions[function].leaves += leaf->weight;
        if (site) {
            site->calls += leaf->calls;
            site->innermost += function == function_at(w, last) ? 0 : leaf->weight;
        }
    }
    for (size_t i = path->depth; i-- > 0;) {
        struct function_marks *caller = &w->functions[function_at(w, path->callers[i])];
        uint64_t rest = once(w, &caller->innermost, weight - caller->leaves, false);

        if (i + 1 < path->depth && sites[i + 1])
            sites[i + 1]->innermost += rest;
    }
    for (size_t i = 0; i < path->leaf_count; i++)
        w->functions[function_at(w, path->leaves[i].location)].leaves = 0;
}

call_site_vec profile_calls_of_paths(struct arena *arena, const struct profile *profile)
{
    struct arena scratch = {0};
    struct walk w = {&scratch, profile,
                     arena_array(&scratch, profile->functions.count, sizeof(*w.functions))};
    call_site_vec sites = {0};

    for (size_t i = 0; w.functions && i < profile->paths.count; i++) {
        w.number = i + 1;
        w.thread = profile->paths.items[i].thread;
        add_path(&w, &profile->paths.items[i]);
    }
    VEC_FOR (entry, &w.sites.entries)
        VEC_ADD(arena, &sites, ((const struct marked_site *)(*entry)->value)->site);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return sites;
}

void call_sites_merge(struct arena *arena, call_site_vec *sites)
{
    struct map positions = {0};
    size_t kept = 0;

    VEC_FOR (site, sites) {
        const uint32_t key[] = {site->thread, site->location, site->function};
        struct call_site **first = MAP_GET(arena, &positions, key, struct call_site *);

        if (first && *first) {
            (*first)->calls += site->calls;
            (*first)->total += site->total;
            (*first)->outermost += site->outermost;
            (*first)->outermost_from_caller += site->outermost_from_caller;
            (*first)->outermost_in_binary += site->outermost_in_binary;
            (*first)->innermost += site->innermost;
        } else if (first) {
            *first = &sites->items[kept++];
            **first = *site;
        }
    }
    sites->count = kept;
}
