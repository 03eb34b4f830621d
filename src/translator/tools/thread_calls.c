#include "translator/tools/thread_calls.h"

#include "translator/base/journal.h"

struct thread_calls *thread_calls_of(struct thread *t)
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

void thread_calls_empty_tree(struct thread_calls *c, bool is_anothers)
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

struct thread_calls *thread_calls_open(struct thread *t, uint64_t pc, uint64_t stack)
{
    struct thread_calls *c = thread_calls_of(t);

    lock(&c->lock);
    if (call_tree_is_full(&c->stack.tree))
        thread_calls_empty_tree(c, false);
    c->stack.tree.nodes.items[c->stack.node].cost += (int64_t)t->tools.cost;
    t->tools.cost = 0;
    if (!c->stack.depth)
        call_stack_begin(&c->stack, pc, stack);
    return c;
}
