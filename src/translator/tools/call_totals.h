/*
 * A thread's calls and costs for each edge. They take memory by the size of the program and not by
 * its number of stacks, so they are never folded. struct sim_call says what each sum means.
 */
#pragma once

#include "translator/tools/call_paths.h"

struct edge_totals {
    struct sim_call_amounts amounts;
    uint32_t on_stack; /* how often, as a tree is walked */
    uint32_t next;     /* in the list of those that have amounts, plus 1; or 0 if it has none */
};

struct call_totals {
    ARRAY(struct edge_totals) edges;
    uint32_t first;
    /* As a tree is walked, for each mark: a function's innermost node, or how often it is there. */
    ARRAY(uint32_t) marks;
};

/* Adds the tree's counts, whose visits are prepared, to the totals and to the paths. */
void call_totals_add(struct call_totals *totals, struct call_paths *paths, struct call_tree *tree);
/* Needs engine_lock. */
void call_totals_write(const struct call_totals *totals, const struct thread *thread);
void call_totals_free(struct call_totals *totals);
