#include "result/profile_paths.h"

#include <string.h>
#include <sys/param.h>

enum { KEY_THREAD, KEY_IS_TRUNCATED, KEY_CALLERS };

typedef VEC(struct path_leaf) leaf_vec;

static leaf_vec *leaves_of(struct path_builder *b, const struct call_path *path)
{
    b->key.count = 0;
    VEC_ADD(&b->scratch, &b->key, path->thread);
    VEC_ADD(&b->scratch, &b->key, path->is_truncated);
    for (size_t i = 0; i < path->depth; i++)
        VEC_ADD(&b->scratch, &b->key, path->callers[i]);
    if (b->scratch.failed)
        return NULL;
    return map_value(map_entry(&b->scratch, &b->paths, b->key.items,
                               b->key.count * sizeof(uint32_t), sizeof(leaf_vec)));
}

void path_builder_add(struct path_builder *b, const struct call_path *path, struct path_leaf leaf)
{
    leaf_vec *leaves = leaves_of(b, path);
    const uint64_t key[] = {(uintptr_t)leaves, leaf.location, leaf.slice};
    size_t *id = leaves ? MAP_GET(&b->scratch, &b->leaves, key, size_t) : NULL;

    if (id && *id) {
        struct path_leaf *sum = &leaves->items[*id - 1];

        sum->weight += leaf.weight;
        sum->calls += leaf.calls;
        sum->samples += leaf.samples;
        sum->longest = MAX(sum->longest, leaf.longest);
    } else if (id && VEC_ADD(&b->scratch, leaves, leaf)) {
        *id = leaves->count;
    }
}

static void *keep(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = count ? arena_array(arena, count, size) : NULL;

    return copy ? memcpy(copy, items, count * size) : NULL;
}

call_path_vec path_builder_finish(struct path_builder *b)
{
    call_path_vec paths = {0};

    VEC_FOR (entry, &b->paths.entries) {
        const uint32_t *key = (*entry)->key;
        const leaf_vec *leaves = (*entry)->value;
        size_t depth = (*entry)->key_size / sizeof(*key) - KEY_CALLERS;

        VEC_ADD(b->arena, &paths,
                (struct call_path){
                    .callers = keep(b->arena, key + KEY_CALLERS, depth, sizeof(*key)),
                    .depth = (uint32_t)depth,
                    .thread = key[KEY_THREAD],
                    .is_truncated = key[KEY_IS_TRUNCATED],
                    .leaves = keep(b->arena, leaves->items, leaves->count, sizeof(*leaves->items)),
                    .leaf_count = leaves->count});
    }
    b->arena->failed |= b->scratch.failed;
    arena_free(&b->scratch);
    return b->arena->failed ? (call_path_vec){0} : paths;
}
