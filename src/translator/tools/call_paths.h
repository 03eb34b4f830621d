/*
 * A thread's call paths, for flame graphs. Unlike its tree (call_tree.h) they last the whole run,
 * so their number is kept down by folding the thinnest. No function's total depends on them.
 */
#pragma once

#include "translator/thread/thread.h"
#include "translator/tools/call_tree.h"

/* A parent comes before its children. Path 0 is the parent of all roots. */
struct call_path {
    int64_t cost;
    uint64_t calls;
    uint32_t parent, edge;
    uint32_t key; /* what tells it from its siblings: its edge, or else its function */
    uint16_t depth;
    bool is_repeat : 1; /* its key is further up too */
    bool is_folded : 1; /* the calls between its parent and it are left out */
    bool is_thin : 1;   /* what it calls is folded into its parent */
};

/* What folding notes about each path. */
struct folding {
    int64_t total;
    uint32_t renamed;
};

struct call_paths {
    ARRAY(struct folding) notes;
    ARRAY(struct call_path) list;
    ARRAY(uint32_t) index; /* a hash table of positions in the list, with a tag above each */
    ARRAY(uint32_t) hints; /* for each function, the folded path that it last had */
    uint32_t count, index_mask;
    int64_t least_total; /* of a path that was kept whole at the last folding; 0 before the first */
    int64_t least_new;   /* the same, for a node of the tree that is being added */
};

/* Comes before the tree's nodes are added, each after its parent. */
void call_paths_prepare(struct call_paths *paths, const struct call_tree *tree);
/* `is_repeat` tells whether the node's edge is further up too. */
void call_paths_add(struct call_paths *paths, struct call_tree *tree, uint32_t node,
                    bool is_repeat);
/* Needs engine_lock. */
void call_paths_write(struct call_paths *paths, const struct thread *thread);
void call_paths_free(struct call_paths *paths);

/* Gives the node and its ancestors their ids, and writes the records of those that are new. */
void call_paths_identify(struct call_tree *tree, uint32_t node, const struct thread *thread);

/* These two make the parts that the records of paths and of calls have in common. */
struct sim_record call_paths_record(enum sim_record_kind kind, const struct call_edge *edge,
                                    const struct thread *thread);
struct sim_call_site call_paths_site(const struct call_edge *edge, const struct thread *thread);

/* In generated code, only hwcount can tell whether a jump has gone to the start of a function. */
static inline bool call_edge_counts_as_call(const struct call_edge *edge)
{
    return edge->is_entry || !edge->has_bounds || !(edge->kind & (EDGE_JUMP | EDGE_ROOT));
}
