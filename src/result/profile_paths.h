/* Gathers leaves into paths anew, for a pass that changes a profile's stacks. */
#pragma once

#include "base/map.h"
#include "result/profile.h"

/* Zeroed but for `arena`, it is empty. */
struct path_builder {
    struct arena *arena;
    struct arena scratch;
    struct map paths;  /* From a thread, whether it is cut short, and callers, to their leaves. */
    struct map leaves; /* From a path, a location and a slice to a position in those, plus 1. */
    VEC(uint32_t) key;
};

/* Adds the leaf to any equal one. Only the thread, the callers and the mark of `path` are read. */
void path_builder_add(struct path_builder *builder, const struct call_path *path,
                      struct path_leaf leaf);

/* Returns the paths, and frees the builder. */
call_path_vec path_builder_finish(struct path_builder *builder);
