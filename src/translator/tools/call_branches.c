#include "translator/tools/call_branches.h"

#include "translator/tools/call_jumps.h"

static const struct call_edge *present_edge(const struct call_stack *s)
{
    return call_tree_edge(&s->tree, s->node);
}

static bool is_call(const struct call_branch *b)
{
    return b->flow == FLOW_CALL || b->flow == FLOW_INDIRECT_CALL;
}

static struct call_move new_move(struct call_stack *s, const struct call_branch *b, uint32_t hash)
{
    struct call_tree *tree = &s->tree;

    if (is_call(b)) {
        uint32_t edge = call_edge_find(tree->nodes.items[s->node].edge, b->site, b->target, 0);

        return (struct call_move){.node = call_tree_add(tree, s->node, edge, hash),
                                  .return_address = b->return_address};
    }

    struct call_move move = call_jump_follow(
        tree, (struct call_jump){s->node, b->site, b->target, b->flow >= FLOW_INDIRECT_JUMP,
                                 b->stack < call_stack_top(s)->stack, b->info ? hash : 0});
    /* Java's interpreter pushes a return address and jumps, so its returns fit no frame. */
    if (b->flow == FLOW_RETURN && !call_tree_edge(tree, move.node)->has_bounds)
        move.calls = 0;
    return move;
}

static void take(struct call_stack *s, const struct call_branch *b)
{
    uint64_t key = call_move_key(s->node, b->info);
    struct call_move move = *call_tree_move(&s->tree, key, b->target);

    if (!move.key) {
        move = new_move(s, b, call_tree_hash(&s->tree, key, b->target));
        move.key = key;
        move.target = b->target;
        if (b->info)
            call_tree_remember(&s->tree, move);
        else
            s->tree.move_count++;
    }
    if (is_call(b))
        call_stack_push(s, b->stack, b->return_address);
    call_stack_arrive(s, move.node, is_call(b) ? 1 : move.calls);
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
static const struct call_edge *look_at(const struct call_stack *s, const struct call_branch *b)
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

static void follow_call(struct call_stack *s, const struct call_branch *b, bool has_switched)
{
    /* A routine can pop its return address, make a call and push it back, as LuaJIT's do. */
    if (b->stack >= call_stack_top(s)->stack &&
        (has_switched || !is_in_callers_frame(s, b->stack) || !present_edge(s)->has_bounds ||
         look_at(s, b)->is_site_astray))
        find_stack(s, b->stack + WORD);
    if (!s->depth)
        call_stack_begin(s, b->site.pc, b->stack);
    take(s, b);
}

/* It goes on further up after a panic, and at another function if it is a new one in an old `g`. */
static void resume_goroutine(struct thread_calls *c, const struct call_branch *b)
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
static bool stays_in_frame(struct thread_calls *c, const struct call_branch *b, bool has_switched)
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

static void follow_return_or_jump(struct thread_calls *c, const struct call_branch *b,
                                  bool has_switched)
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
        /* A new context is entered by a return, or where calls push nothing, by a jump. */
        if ((b->flow == FLOW_RETURN || (has_switched && !arch.return_address_size)) &&
            look_at(s, b)->is_entry)
            call_stack_park(s);
        else if (!has_switched && call_stack_resume_at(s, b->stack, b->target))
            call_stack_pop_to(s, s->depth - 1);
        else
            find_stack(s, b->stack);
    }
    if (s->depth)
        take(s, b);
    else
        call_stack_begin(s, b->target, b->stack);
}

void call_branch_follow(struct thread_calls *c, const struct call_branch *b)
{
    struct call_stack *s = &c->stack;
    /* A signal's handler can run between a switch and its branch. */
    bool has_switched = c->has_switched && s->depth <= c->switch_depth;

    if (call_tree_is_full(&s->tree))
        thread_calls_empty_tree(c, false);
    if (!s->depth && !(has_switched && c->next_goroutine))
        call_stack_begin(s, b->site.pc,
                         b->stack - (b->flow == FLOW_RETURN ? WORD + ROOT_SLACK : 0));
    if (has_switched && !is_call(b) && b->flow < FLOW_INDIRECT_JUMP && s->depth) {
        take(s, b);
        return;
    }
    if (has_switched && b->flow == FLOW_INDIRECT_JUMP && !c->next_goroutine &&
        arch_only_returns(b->target))
        return;
    c->has_switched &= !has_switched;
    if (is_call(b))
        follow_call(s, b, has_switched);
    else
        follow_return_or_jump(c, b, has_switched);
}
