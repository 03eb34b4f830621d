#include "translator/tools/call_totals.h"

#include "translator/base/journal.h"
#include "translator/cache/mappings.h"

static struct edge_totals *totals_of(struct call_totals *totals, uint32_t edge)
{
    struct edge_totals *sums = &totals->edges.items[edge];

    if (!sums->next) {
        sums->next = totals->first + 1;
        totals->first = edge;
    }
    return sums;
}

/* A stub's few instructions count as the call's own, as they do in Callgrind. */
static void charge_stubs_to_callers(struct call_totals *totals, struct call_tree *tree)
{
    struct call_node *nodes = tree->nodes.items;

    for (uint32_t node = 1; node < tree->node_count; node++) {
        if (!call_edges[nodes[node].edge].is_stub || !nodes[node].parent)
            continue;
        totals_of(totals, nodes[node].edge)->amounts.in_stub += nodes[node].cost;
        nodes[nodes[node].parent].cost += nodes[node].cost;
        tree->visits.items[node].total -= nodes[node].cost;
        nodes[node].cost = 0;
        nodes[node].calls = 0;
    }
}

static inline void enter(struct call_totals *totals, struct call_paths *paths,
                         struct call_tree *tree, uint32_t node)
{
    const struct call_node *nodes = tree->nodes.items;
    struct call_visit *visits = tree->visits.items, *visit = &visits[node];
    struct call_edge *edge = &call_edges[nodes[node].edge];
    struct edge_totals *sums = totals_of(totals, nodes[node].edge);
    uint32_t *marks = totals->marks.items;
    int64_t total = visit->total;

    visits[nodes[node].parent].leaving = node;
    visit->outer = marks[edge->callee];
    marks[edge->callee] = node;
    if (sums->on_stack && !edge->is_recursive)
        edge->is_recursive = true;
    call_paths_add(paths, tree, node, sums->on_stack);
    sums->amounts.calls += nodes[node].calls;
    sums->amounts.total += sums->on_stack++ ? 0 : total;
    sums->amounts.outermost += visit->outer ? 0 : total;
    sums->amounts.outermost_from_caller += marks[edge->pair]++ ? 0 : total;
    sums->amounts.outermost_in_binary += marks[edge->file]++ ? 0 : total;
    sums->amounts.innermost += total;
    if (visit->outer)
        totals->edges.items[nodes[visits[visit->outer].leaving].edge].amounts.innermost -= total;
}

static inline void leave(struct call_totals *totals, const struct call_tree *tree, uint32_t node)
{
    const struct call_edge *edge = call_tree_edge(tree, node);
    uint32_t *marks = totals->marks.items;

    totals->edges.items[tree->nodes.items[node].edge].on_stack--;
    marks[edge->callee] = tree->visits.items[node].outer;
    marks[edge->pair]--;
    marks[edge->file]--;
}

void call_totals_add(struct call_totals *totals, struct call_paths *paths, struct call_tree *tree)
{
    const struct call_visit *visits = tree->visits.items;

    ARRAY_RESERVE(&totals->edges, call_edge_count());
    ARRAY_RESERVE(&totals->marks, call_mark_count());
    charge_stubs_to_callers(totals, tree);
    call_paths_prepare(paths, tree);
    for (uint32_t node = visits[0].first_child; node;) {
        enter(totals, paths, tree, node);
        if (visits[node].first_child) {
            node = visits[node].first_child;
            continue;
        }
        for (; node && !visits[node].next_sibling; node = tree->nodes.items[node].parent)
            leave(totals, tree, node);
        if (node)
            leave(totals, tree, node);
        node = visits[node].next_sibling;
    }
}

static void write_edge(const struct call_edge *edge, const struct sim_call_amounts *amounts,
                       const struct thread *t)
{
    struct sim_call payload = {call_paths_site(edge, t), .amounts = *amounts};

    payload.caller = edge->caller_start - module_at(edge->caller_module)->base;
    if (!call_edge_counts_as_call(edge))
        payload.amounts.calls = 0;
    journal_add(call_paths_record(SIM_CALL, edge, t), &payload, sizeof(payload), "");
}

void call_totals_write(const struct call_totals *totals, const struct thread *t)
{
    for (uint32_t edge = totals->first; edge; edge = totals->edges.items[edge].next - 1) {
        const struct sim_call_amounts *amounts = &totals->edges.items[edge].amounts;

        if (amounts->calls || amounts->total || amounts->in_stub)
            write_edge(&call_edges[edge], amounts, t);
    }
}

void call_totals_free(struct call_totals *totals)
{
    ARRAY_FREE(&totals->edges);
    ARRAY_FREE(&totals->marks);
    totals->first = 0;
}
