/*
 * A thread's tree of the stacks that it has had of late. Each node is reached from its parent by an
 * edge, and has the cost that ran with just that stack. When the tree is full, its counts move to
 * the totals (call_totals.h) and the paths (call_paths.h), and it begins again.
 */
#pragma once

#include "translator/base/array.h"
#include "translator/tools/call_edges.h"

/* A parent comes before its children. Node 0 is the parent of all roots. */
struct call_node {
    int64_t cost;
    uint64_t calls;
    uint32_t parent, edge;
    uint32_t hash;      /* from which the places of its moves follow */
    uint32_t id : 31;   /* of the SIM_PATH record that callgraph_path_id() has written, or 0 */
    bool is_repeat : 1; /* its edge is known to be further up too */
};

/* Where some branch to some target leads from some node. It spares working that out again. */
struct call_move {
    uint64_t key; /* as call_move_key() gives it, or 0 */
    uint64_t target;
    uint32_t node, hash; /* the hash is that node's */
    union {
        uint64_t return_address; /* of a call */
        uint64_t calls; /* what a jump adds to that node's: 1, or 0 if it goes back to a caller */
    };
};

/* What a walk over the tree notes about each node. */
struct call_visit {
    int64_t total; /* with all its descendants */
    uint32_t first_child, next_sibling;
    uint32_t outer;   /* the nearest ancestor with the same function, or 0 */
    uint32_t leaving; /* the child in whose subtree the walk is */
    uint32_t path;    /* to which call_paths.c gives its cost */
    uint32_t renamed; /* its number once the tree begins again, or 0 if it is dropped */
};

struct call_tree {
    ARRAY(struct call_node) nodes;
    ARRAY(struct call_visit) visits;
    ARRAY(struct call_move) moves;              /* a hash table */
    uint32_t node_count, move_count, move_mask; /* the mask is for call_move_at() */
};

void call_tree_start(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

static inline const struct call_edge *call_tree_edge(const struct call_tree *tree, uint32_t node)
{
    return &call_edges[tree->nodes.items[node].edge];
}

/* Returns the node for `edge` below `parent`. After recursion that can be an ancestor. */
uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t edge, uint32_t hash);
/* The same, but it makes no new node if it is asked again. A hash of 0 asks for any. */
uint32_t call_tree_follow(struct call_tree *tree, uint32_t parent, uint32_t edge, uint32_t hash);

/* `branch` is any number but 0. */
static inline uint64_t call_move_key(uint32_t node, uint32_t branch)
{
    return (uint64_t)branch << 32 | node;
}

/*
 * A new node has the hash of the move that makes it. So the places of a log's moves can mostly be
 * worked out, and fetched, before any of them has been read.
 */
static inline uint32_t call_move_hash(uint32_t node_hash, uint32_t branch, uint64_t target)
{
    return (target + branch + node_hash) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* `mask` is the offset of the table's last move. */
static inline struct call_move *call_move_at(struct call_move *moves, uint32_t mask, uint32_t hash)
{
    return (struct call_move *)((uint8_t *)moves + (hash & mask));
}

/* Returns the move, or the empty place for it. */
static inline struct call_move *call_move_find(struct call_move *moves, uint32_t mask,
                                               uint32_t hash, uint64_t key, uint64_t target)
{
    for (;; hash += sizeof(*moves)) {
        struct call_move *move = call_move_at(moves, mask, hash);

        if (__builtin_expect(move->key == key && move->target == target, 1) || !move->key)
            return move;
    }
}

static inline uint32_t call_tree_hash(const struct call_tree *tree, uint64_t key, uint64_t target)
{
    return call_move_hash(tree->nodes.items[(uint32_t)key].hash, key >> 32, target);
}

static inline struct call_move *call_tree_move(const struct call_tree *tree, uint64_t key,
                                               uint64_t target)
{
    return call_move_find(tree->moves.items, tree->move_mask, call_tree_hash(tree, key, target),
                          key, target);
}

/* It is not remembered if the tree is full. */
void call_tree_remember(struct call_tree *tree, struct call_move move);
void call_tree_forget_moves(struct call_tree *tree);
bool call_tree_is_full(const struct call_tree *tree);

/* Sets each visit's `total`, `first_child` and `next_sibling`, and zeroes the rest. */
void call_tree_prepare_visits(struct call_tree *tree);
/*
 * Zeroes all counts, and drops every node but those whose visits have `renamed` set, and their
 * ancestors. `renamed` is then each one's new number.
 */
void call_tree_begin_again(struct call_tree *tree);
