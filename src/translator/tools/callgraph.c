#include "translator/tools/callgraph.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/call_branches.h"
#include "translator/tools/call_switches.h"
#include "translator/tools/ranges.h"

enum { SHORTEST_JUMP = 2 };

/* From the address of a call or a jump, plus 1, to the step by which the log names it. */
static struct table site_steps;

static bool is_on(void)
{
    return settings.options & SIM_CALL_GRAPH;
}

uint64_t callgraph_function_around(const struct step *step, uint64_t *start)
{
    static uint64_t last_start, last_size;
    static uint16_t last_module;

    if (step->module != last_module || step->pc - last_start >= last_size) {
        const struct sim_range *range = range_function(step->module, step->pc);

        last_module = step->module;
        last_start = range ? module_at(step->module)->base + range->start : 0;
        last_size = range ? range->end - range->start : 0;
    }
    *start = last_start;
    return last_size;
}

/* Generated code has no known bounds, but a jump in the shortest form stays within its function. */
bool callgraph_leaves_function(const struct step *step, uint64_t address)
{
    uint64_t start, size = is_on() ? callgraph_function_around(step, &start) : 0;

    if (size || !is_on())
        return size && address - start >= size;
    if (step_type(step)->flow == FLOW_JUMP && step->length > SHORTEST_JUMP)
        return true;
    return address != step->pc + step->length && module_holding(address) != step->module;
}

/* Several traces can hold one call. If each named its own step, each would get a subtree. */
uint32_t callgraph_entry_info(const struct step *step, enum flow flow)
{
    if (flow == FLOW_RETURN)
        return entry_info(step, ENTRY_CALL, flow);

    uint64_t *known = table_at(&site_steps, step->pc + 1);
    const struct step *first = pointer(*known);

    if (!first || first->module != step->module || first->length != step->length)
        *known = (uint64_t)step;
    return entry_info(pointer(*known), ENTRY_CALL, flow);
}

static void empty_cache(void)
{
    table_clear(&site_steps);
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
 * Follows calls, returns and jumps as long as they are plain and have been seen before. Returns the
 * entry at which it stops. If that is one of the call graph's, its cost has been dealt with.
 */
static inline const struct call_entry *
follow_quickly(struct call_stack *s, const struct call_entry *entry, const struct call_entry *end)
{
    struct call_node *nodes = s->tree.nodes.items;
    struct call_move *moves = s->tree.moves.items;
    struct call_frame *top = call_stack_top(s);
    const struct call_frame *last = s->frames.items + s->frames.size / sizeof(*top) - 1;
    uint32_t node = s->node, hash = nodes[node].hash, mask = s->tree.move_mask;

    for (; entry < end && entry_kind(entry->info) == ENTRY_CALL; entry++) {
        enum flow flow = call_entry_flow(entry);
        uint64_t stack = entry->stack, target = entry->target;

        nodes[node].cost += entry->cost;
        if (flow == FLOW_RETURN) {
            if (target != top->return_address || stack - top->stack > ROOT_SLACK)
                break;
            node = top--->caller;
            hash = nodes[node].hash;
            continue;
        }

        hash = call_move_hash(hash, entry->info, target);

        const struct call_move *move =
            call_move_find(moves, mask, hash, call_move_key(node, entry->info), target);
        if (!move->key)
            break;
        if (flow == FLOW_CALL) {
            if (stack >= top->stack || top == last)
                break;
            *++top = (struct call_frame){stack, move->return_address, .caller = node};
        } else if (top->stack - stack >= LARGEST_FRAME) {
            break;
        }
        node = move->node;
        nodes[node].calls += move->calls;
        /* The load must stay behind the branch, or the next look-up would wait for this one. */
        if (!move->keeps_hash)
            hash = ((const volatile struct call_node *)nodes)[node].hash;
    }
    s->node = node;
    s->depth = (uint32_t)(top - s->frames.items);
    return entry;
}

const struct entry *callgraph_read(struct thread *t, const struct entry *start,
                                   const struct entry *stop)
{
    const struct call_entry *entry = (const void *)start, *end = (const void *)stop;
    struct thread_calls *c = thread_calls_of(t);
    uint64_t generation = cache.generation + call_edges_generation;

    if (c->generation != generation)
        call_tree_forget_moves(&c->stack.tree);
    c->generation = generation;
    for (;; entry++) {
        if (!c->has_switched)
            entry = follow_quickly(&c->stack, entry, end);
        if (entry >= end || entry_kind(entry->info) != ENTRY_CALL)
            return (const struct entry *)entry;
        if (c->has_switched)
            callgraph_add(t, entry->cost);

        struct call_branch branch = branch_of(entry);
        call_branch_follow(c, &branch);
    }
}

void callgraph_add(struct thread *t, int64_t cost)
{
    struct call_stack *s = &thread_calls_of(t)->stack;

    s->tree.nodes.items[s->node].cost += cost;
}

uint32_t callgraph_path_id(struct thread *t)
{
    struct thread_calls *c = thread_calls_of(t);
    struct call_stack *s = &c->stack;

    lock(&c->lock);
    if (!s->tree.nodes.items[s->node].id)
        call_paths_identify(&s->tree, s->node, t);

    uint32_t id = s->tree.nodes.items[s->node].id;
    unlock(&c->lock);
    return id;
}

static void after_call(const struct system_call *call, const struct step *step)
{
    (void)step;
    if (is_on() && call->number == SYS_munmap && call->result == 0)
        call_edges_note_unmapped(call->arguments[0], call->arguments[0] + call->arguments[1]);
}

/* A child of vfork goes on with its parent's calls. */
static void start_thread(struct thread *child, const struct thread *parent)
{
    if (parent->tools.calls && !child->birth.has_new_stack)
        call_stack_restore(&thread_calls_of(child)->stack,
                           call_stack_save(&parent->tools.calls->stack));
}

static void forget_counts(struct thread_calls *c)
{
    call_totals_free(&c->totals);
    call_paths_free(&c->paths);
}

static void write_thread(struct thread *t)
{
    if (!is_on() || !t->tid || !(t->tools.calls || t->tools.cost))
        return;

    struct thread_calls *c = thread_calls_open(t, t->pc, arch_stack_pointer(t));
    thread_calls_empty_tree(c, false);
    call_paths_write(&c->paths, t);
    if (!(settings.options & SIM_GENERATED_PATHS))
        call_totals_write(&c->totals, t);
    forget_counts(c);
    unlock(&c->lock);
}

static void end_thread(struct thread *t)
{
    struct thread_calls *c = t->tools.calls;

    if (!c)
        return;
    forget_counts(c);
    call_tree_free(&c->stack.tree);
    ARRAY_FREE(&c->stack.frames);
    memory_unmap(c, page_up(sizeof(*c)));
    t->tools.calls = NULL;
}

/* The other threads may have been in the middle of anything, so their memory is left alone. */
static void after_fork(struct thread *survivor)
{
    FOR_THREADS (each)
        each->tools.calls = each == survivor ? each->tools.calls : NULL;
    survivor->tools.cost = 0;
    if (!survivor->tools.calls)
        return;
    thread_calls_empty_tree(survivor->tools.calls, true);
    forget_counts(survivor->tools.calls);
}

static void plan(struct probes *wanted)
{
    wanted->logs_calls |= is_on();
    wanted->reports_stacks |= is_on();
    if (is_on())
        call_edges_start();
}

const struct tool callgraph_tool = {
    .lock = &callgraph_lock,
    .plan = plan,
    .after_call = after_call,
    .enter_handler = call_switch_enter_handler,
    .leave_handler = call_switch_leave_handler,
    .switch_stack = call_switch_stack,
    .empty_cache = empty_cache,
    .start_thread = start_thread,
    .end_thread = end_thread,
    .after_fork = after_fork,
    .write_thread = write_thread,
};
