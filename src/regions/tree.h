/* Arranges regions as a tree, from the name of each one's parent. */
#pragma once

#include "base/arena.h"

struct region_link {
    const char *name;
    const char *parent; /* It is NULL for a region at the top. */
};

struct tree_row {
    size_t index; /* The region's position in the links. */
    int depth;
};
typedef VEC(struct tree_row) tree_row_vec;

/*
 * Lists each region after its parent, and otherwise in the given order. A region whose parent is
 * missing, or lies within it, is put at the top.
 */
tree_row_vec region_tree(struct arena *arena, const struct region_link *links, size_t count);
