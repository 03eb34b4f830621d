#include "translator/tools/call_switches.h"

#include "translator/cache/mappings.h"
#include "translator/tools/call_branches.h"
#include "translator/tools/probes.h"

static struct code_address place_of(uint64_t pc)
{
    lock(&callgraph_lock);

    struct code_address place = {pc, module_holding(pc)};
    unlock(&callgraph_lock);
    return place;
}

/* The handler counts as called by the function that it interrupts. */
void call_switch_enter_handler(struct thread *t, uint64_t pc, uint64_t stack)
{
    if (!probes.logs_calls)
        return;

    struct thread_calls *c = thread_calls_open(t, pc, stack);
    struct call_stack *s = &c->stack;
    uint64_t frame = arch_stack_pointer(t) - arch_return_address_depth();
    struct call_frame *mark = call_stack_push(s, frame + WORD, pc);
    uint32_t edge = call_edge_find(s->tree.nodes.items[s->node].edge, place_of(pc), t->pc, 0);

    mark->left_stack = stack;
    mark->is_signal = true;
    call_stack_push(s, frame, 0);
    call_stack_arrive(s, call_tree_follow(&s->tree, s->node, edge, 0), 1);
    unlock(&c->lock);
}

/* A handler can send the thread elsewhere. Go's makes it call a function, to preempt it. */
void call_switch_leave_handler(struct thread *t)
{
    if (!probes.logs_calls)
        return;

    struct thread_calls *c = thread_calls_open(t, t->pc, arch_stack_pointer(t));
    struct call_stack *s = &c->stack;
    const struct call_frame *mark = call_stack_top(s);
    struct call_branch branch = {FLOW_INDIRECT_JUMP, .target = t->pc,
                                 .stack = arch_stack_pointer(t)};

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
        call_branch_follow(c, &branch);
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

/* The function that switches has as large a frame on the new stack as on the old. */
static void arrive_after_copy(struct call_stack *s, uint64_t from, uint64_t to)
{
    change_stack(s, from, to, false);
    call_stack_resume_copied(s, call_stack_top(s)->stack + (to - from));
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

void call_switch_stack(struct thread *t, const struct stack_switch *change)
{
    if (!probes.logs_calls)
        return;

    struct thread_calls *c = thread_calls_open(t, t->pc, change->from);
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
    } else if (change->kind == SWITCH_BEFORE_COPY) {
        call_stack_push(s, arch_stack_pointer(t) + ROOT_SLACK, 0)->left_stack = change->from;
    } else if (change->kind == SWITCH_AFTER_COPY) {
        arrive_after_copy(s, change->from, arch_stack_pointer(t));
    } else {
        change_stack(s, change->from, arch_stack_pointer(t), change->kind == SWITCH_FOR_CALL);
    }
    if (change->kind == SWITCH_FOR_TRANSFER)
        call_stack_expect(arch_stack_pointer(t));
    c->has_switched = change->kind == SWITCH_FOR_TRANSFER || c->next_goroutine;
    c->switch_depth = s->depth;
    unlock(&c->lock);
}
