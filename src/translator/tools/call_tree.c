#include "translator/tools/call_tree.h"

/* The table of moves is never more than half full. A larger one would miss the CPU's caches. */
enum { FEWEST_MOVES = 1 << 8, MOST_MOVES = 1 << 16 };

/* How far up a recursive call looks for its own edge. */
enum { LONGEST_CYCLE = 24 };

void call_tree_start(struct call_tree *tree)
{
    ARRAY_RESERVE(&tree->nodes, 1);
    ARRAY_RESERVE(&tree->moves, FEWEST_MOVES);
    tree->node_count = 1;
    tree->move_mask = (FEWEST_MOVES - 1) * sizeof(struct call_move);
}

void call_tree_free(struct call_tree *tree)
{
    ARRAY_FREE(&tree->nodes);
    ARRAY_FREE(&tree->visits);
    ARRAY_FREE(&tree->moves);
}

/*
 * A recursive call goes back to an ancestor, provided that this has all the same edges above it. So
 * recursion makes few nodes, and every total stays exact.
 */
uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t edge, uint32_t hash)
{
    const struct call_node *nodes = tree->nodes.items;
    unsigned left = call_edges[edge].is_recursive ? LONGEST_CYCLE : 0;
    bool is_repeat = false, has_same_edges = !(call_edges[edge].kind & EDGE_JUMP);

    for (uint32_t each = parent; left && each && !is_repeat; each = nodes[each].parent, left--) {
        is_repeat = nodes[each].edge == edge;
        if (is_repeat && has_same_edges)
            return each;
        has_same_edges &= nodes[each].is_repeat;
    }
    ARRAY_RESERVE(&tree->nodes, tree->node_count + 1);
    tree->nodes.items[tree->node_count] =
        (struct call_node){.parent = parent, .edge = edge, .hash = hash, .is_repeat = is_repeat};
    return tree->node_count++;
}

uint32_t call_tree_follow(struct call_tree *tree, uint32_t parent, uint32_t edge, uint32_t hash)
{
    struct call_move move = {call_move_key(parent, 1), edge};
    const struct call_move *known = call_tree_move(tree, move.key, edge);

    if (known->key)
        return known->node;
    move.node =
        call_tree_add(tree, parent, edge, hash ? hash : call_tree_hash(tree, move.key, edge));
    call_tree_remember(tree, move);
    return move.node;
}

static size_t capacity_of(const struct call_tree *tree)
{
    return tree->move_mask / sizeof(struct call_move) + 1;
}

static void insert(struct call_tree *tree, const struct call_move *move)
{
    *call_tree_move(tree, move->key, move->target) = *move;
}

static __attribute__((noinline)) void grow_moves(struct call_tree *tree)
{
    __typeof__(tree->moves) old = tree->moves;
    size_t capacity = capacity_of(tree);

    memset(&tree->moves, 0, sizeof(tree->moves));
    ARRAY_RESERVE(&tree->moves, 2 * capacity);
    tree->move_mask = (2 * capacity - 1) * sizeof(struct call_move);
    for (size_t i = 0; i < capacity; i++)
        if (old.items[i].key)
            insert(tree, &old.items[i]);
    ARRAY_FREE(&old);
}

bool call_tree_is_full(const struct call_tree *tree)
{
    return tree->move_count >= MOST_MOVES / 2;
}

void call_tree_remember(struct call_tree *tree, struct call_move move)
{
    if (call_tree_is_full(tree))
        return;
    if (++tree->move_count >= capacity_of(tree) / 4 && capacity_of(tree) < MOST_MOVES)
        grow_moves(tree);
    move.hash = tree->nodes.items[move.node].hash;
    insert(tree, &move);
}

void call_tree_forget_moves(struct call_tree *tree)
{
    memset(tree->moves.items, 0, capacity_of(tree) * sizeof(struct call_move));
}

void call_tree_prepare_visits(struct call_tree *tree)
{
    ARRAY_RESERVE(&tree->visits, tree->node_count);

    struct call_visit *visits = tree->visits.items;
    memset(visits, 0, tree->node_count * sizeof(*visits));
    for (uint32_t node = tree->node_count - 1; node; node--) {
        struct call_visit *parent = &visits[tree->nodes.items[node].parent];

        visits[node].total += tree->nodes.items[node].cost;
        visits[node].next_sibling = parent->first_child;
        parent->total += visits[node].total;
        parent->first_child = node;
    }
}

void call_tree_begin_again(struct call_tree *tree)
{
    struct call_node *nodes = tree->nodes.items;
    struct call_visit *visits = tree->visits.items;
    uint32_t count = 1;

    for (uint32_t node = tree->node_count - 1; node; node--)
        visits[nodes[node].parent].renamed |= visits[node].renamed;
    visits[0].renamed = 0;
    for (uint32_t node = 1; node < tree->node_count; node++) {
        if (!visits[node].renamed)
            continue;
        visits[node].renamed = count;
        nodes[count] = nodes[node];
        nodes[count].parent = visits[nodes[count].parent].renamed;
        nodes[count].cost = 0;
        nodes[count++].calls = 0;
    }
    tree->node_count = count;
    tree->move_count = 0;
    call_tree_forget_moves(tree);
}
