#include "translator/tools/call_reader.h"

#include "translator/tools/call_branches.h"
#include "translator/tools/probes.h"

/* Fetching ahead pays if one entry in 32 makes a new move. It is done for so many at a time. */
enum { AHEAD_PER_NEW_MOVE = 32, MOST_AHEAD = 4096, ENTRIES_AT_A_TIME = 48 };

enum { LOG_ENTRIES = (LOG_SIZE + LOG_OVERFLOW) / sizeof(struct call_entry) };

static inline bool has_flow(uint32_t info, enum flow flow)
{
    return entry_is(info, ENTRY_CALL, flow);
}

static struct call_branch branch_of(const struct call_entry *entry)
{
    const struct step *step = entry_step(entry->info);

    return (struct call_branch){call_entry_flow(entry),
                                {step->pc, step->module},
                                step->pc + step->length,
                                entry->target,
                                entry->stack,
                                entry->info};
}

/*
 * In a program with many stacks, as a compiler has, most moves miss the CPU's caches. This guesses
 * where they lie, without a branch that could be mispredicted, so that the misses overlap. Were it
 * not inlined, gcc would drop its call as having no effect.
 */
static inline __attribute__((always_inline)) void fetch_ahead(const struct call_stack *s,
                                                              const struct call_entry *entry,
                                                              const struct call_entry *end)
{
    enum { KNOWN_CALLERS = 6, DEPTHS = 16 };
    const struct call_node *nodes = s->tree.nodes.items;
    uint32_t hashes[DEPTHS] = {0}, hash = nodes[s->node].hash;
    uint32_t depth = MIN(s->depth, KNOWN_CALLERS);

    for (uint32_t i = 0; i < depth; i++)
        hashes[depth - 1 - i] = nodes[(call_stack_top(s) - i)->caller].hash;
    for (; entry < end; entry++) {
        uint32_t next = call_move_hash(hash, entry->info, entry->target);
        uint32_t is_return = has_flow(entry->info, FLOW_RETURN);

        hashes[depth] = hash;
        depth = (depth + has_flow(entry->info, FLOW_CALL) - is_return) % DEPTHS;
        hash = (hashes[depth] & -is_return) | (next & (is_return - 1));
        __builtin_prefetch(call_move_at(s->tree.moves.items, s->tree.move_mask, hash));
    }
}

/*
 * Follows calls, returns and jumps as long as they are plain and have been seen before. Returns the
 * entry at which it stops. The stack must have room for a frame for each.
 */
static __attribute__((noinline)) const struct call_entry *
follow_quickly(struct call_stack *s, const struct call_entry *entry, const struct call_entry *end)
{
    struct call_node *nodes = s->tree.nodes.items;
    struct call_move *moves = s->tree.moves.items;
    struct call_frame *top = call_stack_top(s);
    uint32_t node = s->node, hash = nodes[node].hash, mask = s->tree.move_mask;

    for (; entry < end; entry++) {
        uint32_t info = entry->info;
        uint64_t target = entry->target;

        if (has_flow(info, FLOW_RETURN)) {
            if (target != top->return_address || entry->stack - top->stack > ROOT_SLACK)
                break;
            nodes[node].cost += entry->cost;
            node = top--->caller;
            hash = nodes[node].hash;
            continue;
        }

        /* An entry of another tool finds no move. */
        const struct call_move *move = call_move_find(
            moves, mask, call_move_hash(hash, info, target), call_move_key(node, info), target);
        if (!move->key)
            break;
        if (has_flow(info, FLOW_CALL)) {
            if (entry->stack >= top->stack)
                break;
            *++top = (struct call_frame){entry->stack, move->return_address, .caller = node};
            nodes[move->node].calls++;
        } else {
            if (top->stack - entry->stack >= LARGEST_FRAME)
                break;
            nodes[move->node].calls += move->calls;
        }
        nodes[node].cost += entry->cost;
        node = move->node;
        hash = move->hash;
    }
    s->node = node;
    s->depth = (uint32_t)(top - s->frames.items);
    return entry;
}

/* Stops at the first entry that is for another tool. */
static const struct call_entry *follow_all(struct thread_calls *c, const struct call_entry *entry,
                                           const struct call_entry *end)
{
    struct call_stack *s = &c->stack;

    for (;; entry++) {
        ARRAY_RESERVE(&s->frames, s->depth + LOG_ENTRIES + 2);
        if (!c->has_switched)
            entry = follow_quickly(s, entry, end);
        if (entry >= end || entry_kind(entry->info) != ENTRY_CALL)
            return entry;
        s->tree.nodes.items[s->node].cost += entry->cost;
        c->to_fetch_ahead = MIN(c->to_fetch_ahead + AHEAD_PER_NEW_MOVE, MOST_AHEAD);

        struct call_branch branch = branch_of(entry);
        call_branch_follow(c, &branch);
    }
}

const struct entry *call_reader_read(struct thread *t, const struct entry *start,
                                     const struct entry *stop)
{
    const struct call_entry *entry = (const void *)start, *end = (const void *)stop;
    struct thread_calls *c = thread_calls_of(t);
    uint64_t generation = cache.generation + call_edges_generation;

    if (c->generation != generation)
        call_tree_forget_moves(&c->stack.tree);
    c->generation = generation;
    while (c->to_fetch_ahead > 0 && entry < end && !log_is_on()) {
        const struct call_entry *next = entry + MIN(end - entry, ENTRIES_AT_A_TIME);

        c->to_fetch_ahead -= (int)(next - entry);
        fetch_ahead(&c->stack, entry, next);
        entry = follow_all(c, entry, next);
    }
    return (const struct entry *)follow_all(c, entry, end);
}
