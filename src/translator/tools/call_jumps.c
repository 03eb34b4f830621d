#include "translator/tools/call_jumps.h"

/*
 * An interpreter whose handlers jump to each other would make a path of every order in which they
 * run. So after this many indirect jumps in a row, each further one takes the place of the last.
 */
enum { MOST_INDIRECT_JUMPS = 3 };

static bool is_jump(const struct call_tree *tree, uint32_t node)
{
    return call_tree_edge(tree, node)->kind & EDGE_JUMP;
}

static uint32_t parent_of(const struct call_tree *tree, uint32_t node)
{
    return tree->nodes.items[node].parent;
}

/* Returns the function's node among those that have jumped, one to the next, to `node`; or 0. */
static uint32_t jumped_from(const struct call_tree *tree, uint32_t node, uint32_t function)
{
    while (call_tree_edge(tree, node)->callee != function) {
        if (!is_jump(tree, node))
            return 0;
        node = parent_of(tree, node);
    }
    return node;
}

/* Whether the node is no caller of what it jumps to by `next`, which then takes its place. */
static bool gives_way(const struct call_tree *tree, uint32_t node, const struct call_edge *next)
{
    const struct call_edge *edge = call_tree_edge(tree, node);
    unsigned in_a_row = 0;

    if (edge->kind & EDGE_ROOT)
        return false;
    if (edge->is_stub || edge->kind & EDGE_RESOLVER)
        return true;
    /* Most jumps in generated code stay within their function, but only hwcount can tell which. */
    if (is_jump(tree, node) && !edge->has_bounds && !next->has_bounds)
        return !call_tree_edge(tree, parent_of(tree, node))->has_bounds;
    for (; call_tree_edge(tree, node)->kind & EDGE_INDIRECT; node = parent_of(tree, node))
        in_a_row++;
    return next->kind & EDGE_INDIRECT && in_a_row >= MOST_INDIRECT_JUMPS;
}

struct call_move call_jump_follow(struct call_tree *tree, struct call_jump jump)
{
    const struct call_node *nodes = tree->nodes.items;
    const struct call_edge *from = call_tree_edge(tree, jump.from);
    unsigned kind = EDGE_JUMP | (jump.is_indirect ? EDGE_INDIRECT : 0);
    uint32_t parent = jump.from;

    if (!from->has_bounds) {
        jump.site = from->target;
        kind = EDGE_JUMP;
    }

    uint32_t edge = call_edge_find(nodes[parent].edge, jump.site, jump.target, kind);
    const struct call_edge *to = &call_edges[edge];
    uint32_t back = to->is_entry ? 0 : jumped_from(tree, parent, to->callee);

    if (back || (from->is_stub && to->is_stub))
        return (struct call_move){.node = back ? back : parent};
    if (gives_way(tree, parent, to)) {
        parent = nodes[parent].parent;
        kind =
            (from->kind & ~EDGE_RESOLVER) | (from->is_stub && jump.has_pushed ? EDGE_RESOLVER : 0);
        edge = call_edge_find(nodes[parent].edge, from->has_bounds ? from->site : jump.site,
                              jump.target, kind);
    }
    /* A cycle of tail calls must not pile up. */
    for (uint32_t each = parent; is_jump(tree, each); each = nodes[each].parent)
        if (nodes[each].edge == edge)
            return (struct call_move){.node = each, .calls = 1};
    /* No other move can lead to the node of a plain tail call. */
    if (from->has_bounds && parent == jump.from && jump.hash)
        return (struct call_move){.node = call_tree_add(tree, parent, edge, jump.hash), .calls = 1};
    return (struct call_move){.node = call_tree_follow(tree, parent, edge, jump.hash), .calls = 1};
}
