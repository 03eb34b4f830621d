#include "translator/tools/callgraph.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/call_jumps.h"
#include "translator/tools/call_stack.h"
#include "translator/tools/call_totals.h"
#include "translator/tools/ranges.h"

/* A stack pointer that moves down by less than this, or a return that is off by less, stays. */
#define SMALL_MOVE (4 * KIB)
/* A jump from further below its frame is on another stack, even if no switch has been seen. */
#define LARGEST_FRAME (1024 * KIB)

enum { ROOT_SLACK = 64, SHORTEST_JUMP = 2, WORD = sizeof(uint64_t) };

/* All that one thread keeps. */
struct thread_calls {
    struct call_stack stack;
    struct call_totals totals;
    struct call_paths paths;
    uint64_t generation; /* of the cache and the edges, for which the tree's moves hold */

    /* The stack pointer has been loaded, and the return or the jump that follows is yet to come. */
    bool has_switched;
    uint32_t switch_depth;
    uint64_t left_stack;
    struct goroutine *next_goroutine; /* whose calls then take over, or NULL */
    uint64_t goroutine_low, goroutine_high, goroutine_distance;

    /* Held out of the cache, where another thread may come to write the counts. */
    struct lock lock;
};

/* A call, a return or a jump that has just been made. */
struct branch {
    enum flow flow;
    struct code_address site;
    uint64_t return_address, target, stack;
    uint32_t info; /* of its entry in the log, or 0 */
};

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

static struct thread_calls *calls_of(struct thread *t)
{
    if (t->tools.calls)
        return t->tools.calls;

    size_t size = 0;
    struct thread_calls *c = array_grow(NULL, &size, sizeof(*c));

    call_tree_start(&c->stack.tree);
    ARRAY_RESERVE(&c->stack.frames, 2);
    __atomic_store_n(&t->tools.calls, c, __ATOMIC_RELEASE);
    return c;
}

static bool has_weights(void)
{
    for (unsigned i = 0; i < SIM_QUANTITIES; i++)
        if (settings.weights[i])
            return true;
    return false;
}

/* Drops the tree but for the present stack. Its counts go to the totals unless they are
 * `another`'s. */
static void empty_tree(struct thread_calls *c, bool is_anothers)
{
    struct call_stack *s = &c->stack;

    call_tree_prepare_visits(&s->tree);
    if (!is_anothers && has_weights())
        call_totals_add(&c->totals, &c->paths, &s->tree);

    struct call_visit *visits = s->tree.visits.items;
    visits[s->node].renamed = true;
    for (struct call_frame *frame = call_stack_top(s); frame > s->frames.items; frame--)
        visits[frame->caller].renamed = true;
    call_tree_begin_again(&s->tree);
    s->node = visits[s->node].renamed;
    for (struct call_frame *frame = call_stack_top(s); frame > s->frames.items; frame--)
        frame->caller = visits[frame->caller].renamed;
}

static void arrive(struct call_stack *s, struct call_move move)
{
    s->node = move.node;
    s->tree.nodes.items[move.node].calls += move.calls;
}

/* The root gets the cost that ran before there was one. */
static void begin_stack(struct call_stack *s, uint64_t pc, uint64_t stack)
{
    uint32_t edge = call_edge_find(0, (struct code_address){0}, pc, EDGE_ROOT);

    call_stack_push(s, stack + ROOT_SLACK, 0);
    arrive(s, (struct call_move){.node = call_tree_follow(&s->tree, 0, edge), .calls = 1});
    s->tree.nodes.items[s->node].cost += s->tree.nodes.items[0].cost;
    s->tree.nodes.items[0].cost = 0;
}

static const struct call_edge *present_edge(const struct call_stack *s)
{
    return call_tree_edge(&s->tree, s->node);
}

static void take(struct call_stack *s, const struct branch *b)
{
    bool is_call = b->flow == FLOW_CALL || b->flow == FLOW_INDIRECT_CALL;
    struct call_tree *tree = &s->tree;
    uint64_t key = call_move_key(s->node, b->info);
    struct call_move move = *call_tree_move(tree, key, b->target);

    if (!move.key) {
        if (is_call) {
            uint32_t edge = call_edge_find(tree->nodes.items[s->node].edge, b->site, b->target, 0);

            move = (struct call_move){
                .node = call_tree_add(tree, s->node, edge, call_tree_hash(tree, key, b->target)),
                .calls = 1};
        } else {
            move = call_jump_follow(tree, (struct call_jump){s->node, b->site, b->target,
                                                             b->flow >= FLOW_INDIRECT_JUMP,
                                                             b->stack < call_stack_top(s)->stack});
        }
        /* Java's interpreter pushes a return address and jumps, so its returns fit no frame. */
        if (b->flow == FLOW_RETURN && !call_tree_edge(tree, move.node)->has_bounds)
            move.calls = 0;
        move = (struct call_move){key, b->target, move.node, .calls = move.calls,
                                  .return_address = b->return_address};
        if (b->info)
            call_tree_remember(tree, move);
        else
            tree->move_count++;
    }
    if (is_call)
        call_stack_push(s, b->stack, b->return_address);
    arrive(s, move);
}

/* After longjmp, an exception or a switch of stacks. It leaves no calls if the stack is new. */
static void find_stack(struct call_stack *s, uint64_t stack)
{
    if (call_stack_unwind(s, stack))
        return;
    if (call_stack_resume_around(s, stack))
        call_stack_unwind(s, stack);
    else
        call_stack_park(s);
}

/* Tells what is at the branch's target, and whether its site is in the present function. */
static const struct call_edge *look_at(const struct call_stack *s, const struct branch *b)
{
    return &call_edges[call_edge_find(s->tree.nodes.items[s->node].edge, b->site, b->target,
                                      EDGE_JUMP | EDGE_INDIRECT)];
}

/* Whether the stack pointer has passed the innermost return address, but not the next. */
static bool is_in_callers_frame(const struct call_stack *s, uint64_t stack)
{
    const struct call_frame *top = call_stack_top(s);

    return s->depth > 1 && !top->left_stack && stack >= top->stack && stack < top[-1].stack;
}

static void follow_call(struct call_stack *s, const struct branch *b, bool has_switched)
{
    /* A routine can pop its return address, make a call and push it back, as LuaJIT's do. */
    if (b->stack >= call_stack_top(s)->stack &&
        (has_switched || !is_in_callers_frame(s, b->stack) || !present_edge(s)->has_bounds ||
         look_at(s, b)->is_site_astray))
        find_stack(s, b->stack + WORD);
    if (!s->depth)
        begin_stack(s, b->site.pc, b->stack);
    take(s, b);
}

/* It goes on further up after a panic, and at another function if it is a new one in an old `g`. */
static void resume_goroutine(struct thread_calls *c, const struct branch *b)
{
    struct call_stack *s = &c->stack;
    struct goroutine *g = c->next_goroutine;

    call_stack_restore(s, g->calls);
    g->calls = NULL;
    c->next_goroutine = NULL;
    for (struct call_frame *frame = call_stack_top(s); frame > s->frames.items; frame--)
        if (frame->stack >= c->goroutine_low && frame->stack <= c->goroutine_high + ROOT_SLACK)
            frame->stack += c->goroutine_distance;
    while (s->depth &&
           (call_stack_top(s)->stack < b->stack || call_stack_top(s)->stack > g->high + ROOT_SLACK))
        call_stack_pop_to(s, s->depth - 1);
    if (s->depth == 1 && look_at(s, b)->callee != present_edge(s)->callee)
        call_stack_pop_to(s, 0);
}

/* Whether a return or a jump that fits no call stays in the innermost frame. */
static bool stays_in_frame(struct thread_calls *c, const struct branch *b, bool has_switched)
{
    struct call_stack *s = &c->stack;
    struct call_frame *top = call_stack_top(s);
    const struct call_edge *edge = look_at(s, b);
    bool is_same_function = edge->callee == present_edge(s)->callee;

    if (b->stack <= top->stack && has_switched)
        return b->stack + SMALL_MOVE >= c->left_stack && b->stack <= c->left_stack + LARGEST_FRAME;
    if (b->stack <= top->stack && b->flow == FLOW_RETURN && edge->has_bounds)
        return top->stack - b->stack < SMALL_MOVE;
    if (b->stack <= top->stack)
        return top->stack - b->stack < LARGEST_FRAME || is_same_function;
    if (has_switched || b->flow == FLOW_RETURN || !is_in_callers_frame(s, b->stack))
        return false;
    /* A tail call that drops arguments moves the return address up, as V8's do. */
    if (edge->is_entry)
        top->stack = b->stack;
    return edge->is_entry || !edge->has_bounds || is_same_function;
}

static void follow_return_or_jump(struct thread_calls *c, const struct branch *b, bool has_switched)
{
    struct call_stack *s = &c->stack;
    const struct call_frame *top = call_stack_top(s);
    bool is_expected = b->target == top->return_address && !top->left_stack;

    if (has_switched && c->next_goroutine) {
        resume_goroutine(c, b);
    } else if (has_switched && call_stack_resume_at(s, b->stack, b->target)) {
        call_stack_pop_to(s, s->depth - 1);
        return;
    } else if (is_expected && b->stack - top->stack + SMALL_MOVE < 2 * SMALL_MOVE &&
               (b->flow == FLOW_RETURN || b->stack > top->stack)) {
        /* The return address may have been moved, or arguments popped with it. */
        call_stack_pop_to(s, s->depth - 1);
        if (s->depth)
            return;
    } else if (b->flow == FLOW_RETURN && b->stack == top->stack + WORD) {
        call_stack_pop_to(s, s->depth - 1);
    } else if (!stays_in_frame(c, b, has_switched)) {
        if (b->flow == FLOW_RETURN && look_at(s, b)->is_entry)
            call_stack_park(s);
        else if (!has_switched && call_stack_resume_at(s, b->stack, b->target))
            call_stack_pop_to(s, s->depth - 1);
        else
            find_stack(s, b->stack);
    }
    if (s->depth)
        take(s, b);
    else
        begin_stack(s, b->target, b->stack);
}

/* Deals with any branch, however odd. */
static __attribute__((noinline)) void follow(struct thread_calls *c, const struct branch *b)
{
    struct call_stack *s = &c->stack;
    /* A signal's handler can run between a switch and its branch. */
    bool has_switched = c->has_switched && s->depth <= c->switch_depth;
    bool is_call = b->flow == FLOW_CALL || b->flow == FLOW_INDIRECT_CALL;

    if (call_tree_is_full(&s->tree))
        empty_tree(c, false);
    if (!s->depth && !(has_switched && c->next_goroutine))
        begin_stack(s, b->site.pc, b->stack - (b->flow == FLOW_RETURN ? WORD + ROOT_SLACK : 0));
    if (has_switched && !is_call && b->flow < FLOW_INDIRECT_JUMP && s->depth) {
        take(s, b);
        return;
    }
    c->has_switched &= !has_switched;
    if (is_call)
        follow_call(s, b, has_switched);
    else
        follow_return_or_jump(c, b, has_switched);
}

static struct branch branch_of(const struct call_entry *entry)
{
    const struct step *step = entry_step(entry->info);

    return (struct branch){call_entry_flow(entry),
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
    struct thread_calls *c = calls_of(t);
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

        struct branch branch = branch_of(entry);
        follow(c, &branch);
    }
}

void callgraph_add(struct thread *t, int64_t cost)
{
    struct call_stack *s = &calls_of(t)->stack;

    s->tree.nodes.items[s->node].cost += cost;
}

/* Locks the calls of a thread that is out of the cache, and brings them up to date. */
static struct thread_calls *open_calls(struct thread *t, uint64_t pc, uint64_t stack)
{
    struct thread_calls *c = calls_of(t);

    lock(&c->lock);
    if (call_tree_is_full(&c->stack.tree))
        empty_tree(c, false);
    callgraph_add(t, (int64_t)t->tools.cost);
    t->tools.cost = 0;
    if (!c->stack.depth)
        begin_stack(&c->stack, pc, stack);
    return c;
}

uint32_t callgraph_path_id(struct thread *t)
{
    struct thread_calls *c = calls_of(t);
    struct call_stack *s = &c->stack;

    lock(&c->lock);
    if (!s->tree.nodes.items[s->node].id)
        call_paths_identify(&s->tree, s->node, t);

    uint32_t id = s->tree.nodes.items[s->node].id;
    unlock(&c->lock);
    return id;
}

static struct code_address place_of(uint64_t pc)
{
    lock(&callgraph_lock);

    struct code_address place = {pc, module_holding(pc)};
    unlock(&callgraph_lock);
    return place;
}

/* The handler counts as called by the function that it interrupts. */
static void enter_handler(struct thread *t, uint64_t pc, uint64_t stack)
{
    if (!is_on())
        return;

    struct thread_calls *c = open_calls(t, pc, stack);
    struct call_stack *s = &c->stack;
    uint64_t frame = arch_stack_pointer(t) - arch_return_address_depth();
    struct call_frame *mark = call_stack_push(s, frame + WORD, pc);
    uint32_t edge = call_edge_find(s->tree.nodes.items[s->node].edge, place_of(pc), t->pc, 0);

    mark->left_stack = stack;
    mark->is_signal = true;
    call_stack_push(s, frame, 0);
    arrive(s, (struct call_move){.node = call_tree_follow(&s->tree, s->node, edge), .calls = 1});
    unlock(&c->lock);
}

/* A handler can send the thread elsewhere. Go's makes it call a function, to preempt it. */
static void leave_handler(struct thread *t)
{
    if (!is_on())
        return;

    struct thread_calls *c = open_calls(t, t->pc, arch_stack_pointer(t));
    struct call_stack *s = &c->stack;
    const struct call_frame *mark = call_stack_top(s);
    struct branch branch = {FLOW_INDIRECT_JUMP, .target = t->pc, .stack = arch_stack_pointer(t)};

    while (mark > s->frames.items && !mark->is_signal)
        mark--;
    if (mark->is_signal)
        call_stack_pop_to(s, (uint32_t)(mark - s->frames.items) - 1);
    if (mark->return_address != branch.target || mark->left_stack != branch.stack) {
        if (branch.stack < mark->left_stack && arch_return_address(t) == mark->return_address) {
            branch.flow = FLOW_CALL;
            branch.stack -= arch_return_address_depth();
        }
        branch.return_address = mark->return_address;
        branch.site = place_of(mark->return_address);
        follow(c, &branch);
    }
    unlock(&c->lock);
}

/* A function that is called on another stack is still a callee. */
static void change_stack(struct call_stack *s, uint64_t from, uint64_t to, bool is_for_call)
{
    if (call_stack_top(s)->left_stack && !call_stack_top(s)->is_signal) {
        from = call_stack_top(s)->left_stack;
        s->depth--;
    }
    if (is_for_call && (to > call_stack_top(s)->stack || to + SMALL_MOVE < from))
        call_stack_push(s, to + ROOT_SLACK, 0)->left_stack = from;
}

/* Its stack has moved by the change's `distance` from the bounds that it still has. */
static void enter_goroutine(struct thread *t, const struct stack_switch *change)
{
    struct thread_calls *c = t->tools.calls;
    struct call_stack *s = &c->stack;
    struct goroutine *g = change->goroutine;

    if (g != t->tools.stacks.goroutine) {
        c->next_goroutine = g;
        c->goroutine_low = g->low;
        c->goroutine_high = g->high;
        c->goroutine_distance = change->distance;
        return;
    }
    change_stack(s, change->from, arch_stack_pointer(t), false);
    for (struct call_frame *frame = call_stack_top(s); frame > s->frames.items; frame--)
        if (frame->stack >= g->low && frame->stack <= g->high + ROOT_SLACK)
            frame->stack += change->distance;
}

static void switch_stack(struct thread *t, const struct stack_switch *change)
{
    if (!is_on())
        return;

    struct thread_calls *c = open_calls(t, t->pc, change->from);
    struct call_stack *s = &c->stack;

    c->next_goroutine = NULL;
    c->left_stack = call_stack_top(s)->left_stack && !call_stack_top(s)->is_signal
                        ? call_stack_top(s)->left_stack
                        : change->from;
    if (change->kind == SWITCH_TO_GOROUTINE) {
        enter_goroutine(t, change);
    } else if (change->kind == SWITCH_TO_SCHEDULER) {
        call_stack_discard(change->goroutine->calls);
        change->goroutine->calls = call_stack_save(s);
        call_stack_pop_to(s, 0);
    } else {
        change_stack(s, change->from, arch_stack_pointer(t), change->kind == SWITCH_FOR_CALL);
    }
    if (change->kind == SWITCH_FOR_TRANSFER)
        call_stack_expect(arch_stack_pointer(t));
    c->has_switched = change->kind == SWITCH_FOR_TRANSFER || c->next_goroutine;
    c->switch_depth = s->depth;
    unlock(&c->lock);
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
        call_stack_restore(&calls_of(child)->stack, call_stack_save(&parent->tools.calls->stack));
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

    struct thread_calls *c = open_calls(t, t->pc, arch_stack_pointer(t));
    empty_tree(c, false);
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
    empty_tree(survivor->tools.calls, true);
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
    .enter_handler = enter_handler,
    .leave_handler = leave_handler,
    .switch_stack = switch_stack,
    .start_thread = start_thread,
    .end_thread = end_thread,
    .after_fork = after_fork,
    .write_thread = write_thread,
};
