#include "regions/tree.h"

#include <hwcount.h>
#include <string.h>

#include "base/map.h"

struct tree_node {
    index_vec children;
    bool has_parent, is_listed;
};

struct tree {
    struct arena *arena;
    struct tree_node *nodes;
    tree_row_vec rows;
};

static void list_subtree(struct tree *tree, size_t index, int depth)
{
    struct tree_node *node = &tree->nodes[index];

    /* Only a saved file that was edited can nest more deeply than the markers allow. */
    if (node->is_listed || depth > HWCOUNT_REGION_DEPTH_MAX)
        return;
    node->is_listed = true;
    VEC_ADD(tree->arena, &tree->rows, (struct tree_row){index, depth});
    VEC_FOR (child, &node->children)
        list_subtree(tree, *child, depth + 1);
}

tree_row_vec region_tree(struct arena *arena, const struct region_link *links, size_t count)
{
    struct tree tree = {arena, arena_array(arena, count, sizeof(struct tree_node)), {0}};
    struct map positions = {0};

    for (size_t i = 0; i < count; i++) {
        size_t *position = map_value(
            map_entry(arena, &positions, links[i].name, strlen(links[i].name), sizeof(size_t)));

        if (!position || !tree.nodes)
            return tree.rows;
        *position = i;
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = links[i].parent;
        const size_t *parent = name ? map_find(&positions, name, strlen(name)) : NULL;

        tree.nodes[i].has_parent = parent && VEC_ADD(arena, &tree.nodes[*parent].children, i);
    }
    for (size_t i = 0; i < count; i++)
        if (!tree.nodes[i].has_parent)
            list_subtree(&tree, i, 0);
    for (size_t i = 0; i < count; i++)
        list_subtree(&tree, i, 0);
    return tree.rows;
}
