#include "profile/tail_calls.h"

#include "result/profile_functions.h"
#include "result/profile_paths.h"
#include "symbols/call_sites.h"

/* The debug data of all that are searched is in memory at once, and a build may run thousands. */
enum { MAX_BINARIES = 64 };

struct gap {
    bool is_known;
    uint32_t count;
    uint32_t frames[MAX_TAIL_CALLS];
};

struct finder {
    struct tail_calls *calls;
    struct stacks *stacks;
    struct call_sites sites;
    struct map binaries;
};

static bool may_search(struct finder *f, struct binary *binary)
{
    if (binary->kind != BINARY_FILE)
        return false;
    if (f->binaries.entries.count < MAX_BINARIES)
        return map_entry(&f->sites.arena, &f->binaries, &binary, sizeof(binary), 1);
    return map_find(&f->binaries, &binary, sizeof(binary));
}

static void find_gap(struct finder *f, uint32_t caller_id, uint32_t callee_id)
{
    const uint32_t key[] = {caller_id, callee_id};
    struct gap *gap = MAP_GET(&f->calls->arena, &f->calls->gaps, key, struct gap);
    struct frame found[MAX_TAIL_CALLS];

    if (!gap || gap->is_known)
        return;
    gap->is_known = true;

    struct frame caller = *(const struct frame *)f->stacks->frames.entries.items[caller_id]->key;
    struct frame callee = *(const struct frame *)f->stacks->frames.entries.items[callee_id]->key;
    if (!may_search(f, caller.binary) || !may_search(f, callee.binary))
        return;

    size_t count = call_sites_between(&f->sites, caller, callee, found);
    while (gap->count < count &&
           stacks_frame_id(f->stacks, found[gap->count], &gap->frames[gap->count]))
        gap->count++;
    f->calls->has_found |= gap->count > 0;
}

void tail_calls_find(struct tail_calls *calls, struct stacks *stacks)
{
    struct finder f = {calls, stacks};

    VEC_FOR (chain, &stacks->chains.entries) {
        const uint32_t *words = (*chain)->key;

        for (size_t i = CHAIN_CALLERS + 1; i < (*chain)->key_size / sizeof(*words); i++)
            find_gap(&f, words[i - 1], words[i]);
    }
    VEC_FOR (entry, &stacks->leaves.entries) {
        const struct leaf_key *leaf = (*entry)->key;
        const struct map_entry *chain = stacks->chains.entries.items[leaf->chain];
        size_t length = chain->key_size / sizeof(uint32_t);

        if (length > CHAIN_CALLERS)
            find_gap(&f, ((const uint32_t *)chain->key)[length - 1], leaf->frame);
    }
    calls->arena.failed |= f.sites.arena.failed;
    arena_free(&f.sites.arena);
}

typedef VEC(uint32_t) frame_id_vec;

/* Appends what lies between the last of the callers and `callee`. A saved stack has a limit. */
static void add_gap(struct tail_calls *calls, frame_id_vec *callers, uint32_t callee, size_t *room)
{
    const uint32_t key[] = {callers->count ? callers->items[callers->count - 1] : NO_INDEX, callee};
    const struct gap *gap = map_find(&calls->gaps, key, sizeof(key));

    for (size_t i = 0; gap && i < gap->count && *room; i++, --*room)
        VEC_ADD(&calls->arena, callers, gap->frames[i]);
}

static void add_path(struct tail_calls *calls, struct path_builder *builder, struct call_path path,
                     frame_id_vec *callers)
{
    size_t room = MAX_STACK_DEPTH - 1 - path.depth;

    callers->count = 0;
    for (size_t i = 0; i < path.depth; i++) {
        add_gap(calls, callers, path.callers[i], &room);
        VEC_ADD(&calls->arena, callers, path.callers[i]);
    }
    for (size_t i = 0, depth = callers->count; i < path.leaf_count; i++) {
        callers->count = depth;
        add_gap(calls, callers, path.leaves[i].location, &(size_t){room});
        path.callers = callers->items;
        path.depth = (uint32_t)callers->count;
        path_builder_add(builder, &path, path.leaves[i]);
    }
}

static void insert_in_paths(struct tail_calls *calls, struct arena *arena, call_path_vec *paths)
{
    struct path_builder builder = {.arena = arena};
    frame_id_vec callers = {0};

    VEC_FOR (path, paths)
        add_path(calls, &builder, *path, &callers);
    *paths = path_builder_finish(&builder);
}

void tail_calls_insert(struct tail_calls *calls, struct arena *arena, struct profile *profile)
{
    if (calls->has_found && !arena->failed) {
        insert_in_paths(calls, arena, &profile->paths);
        VEC_FOR (other, &profile->other_events)
            insert_in_paths(calls, arena, &other->paths);
        profile_sum_functions(arena, profile);
    }
    arena->failed |= calls->arena.failed;
    arena_free(&calls->arena);
}
