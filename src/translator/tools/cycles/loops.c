#include "translator/tools/cycles/loops.h"

#include "translator/tools/cycles/forwarding.h"

enum { TICKS_PER_HALF_CYCLE = TICKS_PER_CYCLE / 2 };

/* An operation of the round. It waits for others, which may be of the round before. */
struct node {
    const struct operation *op;
    uint32_t step;
    uint32_t done, done_before; /* in half cycles, in the last round and two before that */
    uint16_t source, other_source;
    uint16_t store; /* that a load reads from */
    uint8_t word;   /* where in the round its address is */
    bool is_on_chain;
};

/* Node 0 stands for none, and is done at once. */
struct graph {
    const struct run_history *history;
    int64_t start, length;
    unsigned count, issue_ticks;
    struct node nodes[MAX_ROUND_OPERATIONS];
};

/* Returns false if there are too many. */
static bool add_nodes(struct graph *graph)
{
    for (unsigned word = 0; word < graph->length;) {
        struct trace_run run = run_at(history_at(graph->history, graph->start + word));

        for (const struct operation *op = operations_of(run); op->step < run_step_count(run);
             op++) {
            if (graph->count == MAX_ROUND_OPERATIONS)
                return false;
            graph->nodes[graph->count++] = (struct node){op, run_trace(run)->first_step + op->step,
                                                         .word = (uint8_t)(word + 1 + op->address)};
        }
        graph->issue_ticks += run_ticks(run);
        word += run_word_count(run);
    }
    return true;
}

static SELDOM void turn_stack(uint16_t stacked[STACKED_PLACES], bool is_push)
{
    uint16_t before[STACKED_PLACES];

    memcpy(before, stacked, sizeof(before));
    for (unsigned i = 0; i < STACKED_PLACES; i++)
        stacked[i] = before[(is_push ? i - 1 : i + 1) % STACKED_PLACES];
}

/* The first pass finds what the round leaves in each place for the next. */
static void link_places(struct graph *graph)
{
    uint16_t writers[PLACES] = {0};

    for (int pass = 0; pass < 2; pass++)
        for (unsigned i = 1; i < graph->count; i++) {
            struct node *node = &graph->nodes[i];

            node->source = writers[node->op->source];
            node->other_source = writers[node->op->other_source];
            writers[node->op->result] = (uint16_t)i;
            writers[NO_PLACE] = 0;
            if (RARE(node->op->result == PLACE_PUSHED || node->op->result == PLACE_POPPED))
                turn_stack(&writers[FIRST_STACKED_PLACE], node->op->result == PLACE_PUSHED);
        }
}

static uint64_t logged_word(const struct graph *graph, const struct node *node, int rounds_ago)
{
    return *history_at(graph->history, graph->start + node->word - rounds_ago * graph->length);
}

static uint64_t address_of(const struct graph *graph, const struct node *node, int rounds_ago)
{
    return logged_address(logged_word(graph, node, rounds_ago)) +
           (uint64_t)(int64_t)node->op->offset;
}

/* The round before may have taken another path, so the address is looked for in all of it. */
static bool has_fixed_address(const struct graph *graph, const struct node *node)
{
    for (int64_t position = graph->start - graph->length; position < graph->start; position++)
        if (*history_at(graph->history, position) == logged_word(graph, node, 0))
            return true;
    return false;
}

/* The last store to the load's address: earlier in this round, or else in the one before. */
static unsigned find_store(const struct graph *graph, unsigned load)
{
    uint64_t address = address_of(graph, &graph->nodes[load], 0);

    for (unsigned back = 1; back < graph->count; back++) {
        unsigned i = back <= load ? load - back : load + graph->count - back;
        const struct node *node = &graph->nodes[i];

        if (!i || node->op->kind != OPERATION_STORE)
            continue;
        if (i > load && address_of(graph, node, 1) == address)
            return i;
        if (address_of(graph, node, 0) == address && (i < load || has_fixed_address(graph, node)))
            return i;
    }
    return 0;
}

/* Runs a round on a core that could start everything at once. Returns when its last is done. */
static uint32_t run_round(struct graph *graph)
{
    struct node *nodes = graph->nodes;
    uint32_t last = 0;

    for (struct node *node = nodes + 1; node < nodes + graph->count; node++) {
        uint32_t start = MAX(nodes[node->source].done, nodes[node->other_source].done);

        node->done = MAX(start + node->op->half_cycles, nodes[node->store].done);
        last = MAX(last, node->done);
    }
    return last;
}

/* Returns a node that falls behind fastest. Two rounds are timed, as a chain can span two. */
static unsigned find_slowest(struct graph *graph)
{
    struct node *nodes = graph->nodes;
    unsigned slowest = 0;

    run_round(graph);
    for (unsigned i = 1; i < graph->count; i++)
        nodes[i].done_before = nodes[i].done;
    run_round(graph);
    run_round(graph);
    for (unsigned i = 1; i < graph->count; i++)
        if (nodes[i].done - nodes[i].done_before >=
            nodes[slowest].done - nodes[slowest].done_before)
            slowest = i;
    return slowest;
}

/* When the node `index` was done, for the purposes of the node `waiter`. */
static int64_t done_for(const struct graph *graph, unsigned index, unsigned waiter)
{
    const struct node *node = &graph->nodes[index];

    return node->done - (index >= waiter ? (node->done - node->done_before) / 2 : 0);
}

static unsigned latest_source(const struct graph *graph, unsigned index)
{
    const struct node *node = &graph->nodes[index];
    unsigned latest = node->source;

    if (done_for(graph, node->other_source, index) > done_for(graph, latest, index))
        latest = node->other_source;
    if (done_for(graph, node->store, index) >
        done_for(graph, latest, index) + node->op->half_cycles)
        latest = node->store;
    return latest;
}

/* A load that waits for a store adds no time of its own. */
static unsigned time_on_chain(const struct graph *graph, unsigned index)
{
    const struct node *node = &graph->nodes[index];

    if (!node->is_on_chain || (node->store && latest_source(graph, index) == node->store))
        return 0;
    return node->op->half_cycles;
}

/* Following the latest sources back leads into the chain, and then round it. */
static void add_links(struct loops *loops, struct round *round, struct graph *graph, unsigned index)
{
    uint64_t time_left = 0, ticks_left = round->extra_ticks;

    for (unsigned i = 0; index && i < graph->count; i++)
        index = latest_source(graph, index);
    for (; index && !graph->nodes[index].is_on_chain; index = latest_source(graph, index)) {
        graph->nodes[index].is_on_chain = true;
        time_left += time_on_chain(graph, index);
    }
    round->first_link = (uint16_t)loops->link_count;
    for (unsigned i = 1; time_left; i++) {
        unsigned time = time_on_chain(graph, i);
        uint32_t ticks = (uint32_t)(ticks_left * time / time_left);

        if (ticks)
            loops->links[loops->link_count + round->link_count++] =
                (struct chain_link){graph->nodes[i].step, ticks};
        ticks_left -= ticks;
        time_left -= time;
    }
    loops->link_count += round->link_count;
}

/* Returns the ticks of the longest chain, or fewer if it is no longer than `least`. */
static uint32_t time_chain(struct graph *graph, uint32_t least, unsigned *slowest)
{
    link_places(graph);
    for (unsigned i = 1; i < graph->count; i++)
        if (graph->nodes[i].op->kind == OPERATION_LOAD)
            graph->nodes[i].store = (uint16_t)find_store(graph, i);
    if (run_round(graph) * TICKS_PER_HALF_CYCLE <= least)
        return 0;
    *slowest = find_slowest(graph);

    const struct node *node = &graph->nodes[*slowest];

    return (node->done - node->done_before) * TICKS_PER_HALF_CYCLE / 2;
}

static void add_blocked_links(struct loops *loops, struct round *round,
                              const struct blocked_loads *blocked)
{
    uint32_t ticks_left = round->extra_ticks;

    round->first_link = (uint16_t)loops->link_count;
    round->link_count = (uint16_t)blocked->count;
    for (unsigned i = 0; i < blocked->count; i++) {
        uint32_t ticks = ticks_left / (blocked->count - i);

        loops->links[loops->link_count++] = (struct chain_link){blocked->steps[i], ticks};
        ticks_left -= ticks;
    }
}

static __attribute__((noinline)) void examine(struct loops *loops, struct round *round,
                                              const struct run_history *history, int64_t start,
                                              int64_t end)
{
    struct graph graph;
    struct blocked_loads blocked;
    unsigned slowest = 0;

    /* The nodes are too many to clear. */
    graph.history = history;
    graph.start = start;
    graph.length = end - start;
    graph.count = 1;
    graph.issue_ticks = 0;
    graph.nodes[0] = (struct node){0};
    if (!add_nodes(&graph))
        return;
    forwarding_find_blocked(&blocked, history, start, end);

    uint32_t least = MAX(graph.issue_ticks, blocked.count * TICKS_BLOCKED_LOAD);
    uint32_t chain = time_chain(&graph, least, &slowest);

    round->extra_ticks = MAX(chain, least) - graph.issue_ticks;
    if (chain > least)
        add_links(loops, round, &graph, slowest);
    else if (round->extra_ticks)
        add_blocked_links(loops, round, &blocked);
}

static struct round *round_with(struct loops *loops, uint64_t sum)
{
    struct round *round = loops_first_slot(loops, sum);

    if (loops->round_count > ARRAY_SIZE(loops->rounds) / 2 ||
        loops->link_count + MAX_ROUND_OPERATIONS >= MAX_CHAIN_LINKS) {
        memset(loops->rounds, 0, sizeof(loops->rounds));
        loops->round_count = loops->link_count = 0;
    }
    while (round->key && round->key - round_key(sum) > ENOUGH_SIGHTINGS)
        round = &loops->rounds[(size_t)(round + 1 - loops->rounds) % ARRAY_SIZE(loops->rounds)];
    loops->round_count += !round->key;
    round->key |= round_key(sum);
    return round;
}

const struct round *loops_find(struct loops *loops, const struct run_history *history,
                               struct ended_round ended)
{
    struct round *round = round_with(loops, ended.sum);

    if (round_is_known(round, ended.sum))
        return round;
    round->key++;
    if (round_is_known(round, ended.sum))
        examine(loops, round, history, ended.start, ended.end);
    return round;
}
