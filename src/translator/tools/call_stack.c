#include "translator/tools/call_stack.h"

#include <limits.h>

#include "translator/arch.h"
#include "translator/base/memory.h"

enum { MAX_PARKED = 1 << 16, MOST_SHARERS = 256, RECENTLY_PARKED = 256 };

/* Any two stacks that a switch has left agree in fewer of their innermost calls than the first. */
enum { TELLING_CALLS = 3, RECENTLY_STARTED = 32 };

/* A frame, an edge, or a frame with the edge that made it. The list starts with the outermost. */
struct saved_call {
    struct saved_call *next;
    struct call_frame frame; /* its `stack` is 0 if it has none */
    uint32_t edge;
};

struct parked_stack {
    struct saved_call *calls;
    uint64_t low, high; /* the `stack` of its innermost frame, and of its outermost */
    uint64_t return_address;
    uint64_t older; /* the slot, plus 1, of one that was parked before with the same `low`; or 0 */
};

/* callgraph_lock guards all these. */
static struct saved_call *free_calls;
/* They are in a ring, and the table finds the newest by its `low`. */
static struct parked_stack *parked;
static size_t parked_count;
static struct table parked_by_stack;

/* The root gets the cost that ran before there was one. */
void call_stack_begin(struct call_stack *s, uint64_t pc, uint64_t stack)
{
    uint32_t edge = call_edge_find(0, (struct code_address){0}, pc, EDGE_ROOT);

    call_stack_push(s, stack + ROOT_SLACK, 0);
    call_stack_arrive(s, call_tree_follow(&s->tree, 0, edge, 0), 1);
    s->tree.nodes.items[s->node].cost += s->tree.nodes.items[0].cost;
    s->tree.nodes.items[0].cost = 0;
}

bool call_stack_unwind(struct call_stack *s, uint64_t stack)
{
    for (uint32_t depth = s->depth; depth > 1; depth--) {
        const struct call_frame *inner = &s->frames.items[depth];
        uint64_t bottom = inner->left_stack ? inner->left_stack : inner->stack + 1;

        if (bottom <= stack && stack <= inner[-1].stack) {
            call_stack_pop_to(s, depth - 1);
            return true;
        }
    }
    return false;
}

static struct saved_call *prepend(struct saved_call *list, uint32_t edge)
{
    struct saved_call *call = free_calls ? free_calls : memory_keep(sizeof(*call));

    free_calls = call->next;
    *call = (struct saved_call){list, .edge = edge};
    return call;
}

struct saved_call *call_stack_save(const struct call_stack *s)
{
    const struct call_node *nodes = s->tree.nodes.items;
    struct saved_call *list = NULL;
    uint32_t node = s->node;

    lock(&callgraph_lock);
    for (const struct call_frame *frame = call_stack_top(s); frame > s->frames.items; frame--) {
        for (; call_tree_edge(&s->tree, node)->kind & EDGE_JUMP; node = nodes[node].parent) {
            if (frame->left_stack && node == frame->caller)
                break;
            list = prepend(list, nodes[node].edge);
        }
        list = prepend(list, frame->left_stack ? 0 : nodes[node].edge);
        list->frame = *frame;
        node = frame->caller;
    }
    unlock(&callgraph_lock);
    return list;
}

void call_stack_discard(struct saved_call *saved)
{
    struct saved_call *last = saved;

    if (!saved)
        return;
    while (last->next)
        last = last->next;
    lock(&callgraph_lock);
    last->next = free_calls;
    free_calls = saved;
    unlock(&callgraph_lock);
}

void call_stack_restore(struct call_stack *s, struct saved_call *saved)
{
    s->depth = s->node = 0;
    for (const struct saved_call *call = saved; call; call = call->next) {
        if (call->frame.stack) {
            struct call_frame *frame =
                call_stack_push(s, call->frame.stack, call->frame.return_address);

            frame->left_stack = call->frame.left_stack;
            frame->is_signal = call->frame.is_signal;
        }
        if (call->edge)
            s->node = call_tree_follow(&s->tree, s->node, call->edge, 0);
    }
    call_stack_discard(saved);
}

static bool is_parked_at(uint64_t number, uint64_t low)
{
    return number && parked[number - 1].low == low;
}

/* Where calls push nothing, swapcontext calls setcontext with no frame, and that never returns. */
static void drop_frameless_calls(struct call_stack *s)
{
    while (!arch.return_address_size && s->depth > 1 && !call_stack_top(s)->left_stack &&
           call_stack_top(s)->stack == call_stack_top(s)[-1].stack)
        call_stack_pop_to(s, s->depth - 1);
}

void call_stack_park(struct call_stack *s)
{
    drop_frameless_calls(s);

    const struct call_frame *top = call_stack_top(s), *outermost = top;

    if (!s->depth)
        return;
    while (outermost > s->frames.items + 1 && !outermost->left_stack)
        outermost--;

    struct parked_stack stack = {call_stack_save(s), top->stack, outermost->stack,
                                 top->return_address};
    lock(&callgraph_lock);
    if (!parked)
        parked = memory_map_or_end(MAX_PARKED * sizeof(*parked));

    size_t slot = parked_count++ % MAX_PARKED;
    struct saved_call *oldest = parked[slot].calls;
    uint64_t *newest = table_at(&parked_by_stack, stack.low);

    parked[slot] = (struct parked_stack){0};
    stack.older = is_parked_at(*newest, stack.low) ? *newest : 0;
    parked[slot] = stack;
    *newest = slot + 1;
    unlock(&callgraph_lock);
    call_stack_discard(oldest);
    s->depth = s->node = 0;
}

/* It releases callgraph_lock. `found` may be NULL. */
static bool resume(struct call_stack *s, struct parked_stack *found)
{
    struct saved_call *calls = found ? found->calls : NULL;

    if (found)
        *found = (struct parked_stack){0};
    unlock(&callgraph_lock);
    if (!calls)
        return false;
    call_stack_park(s);
    call_stack_restore(s, calls);
    return true;
}

static bool has_return_address(const struct saved_call *call)
{
    return call->frame.return_address && !call->frame.left_stack;
}

static bool is_on_stack(const struct saved_call *call)
{
    return arch_stack_holds_call(call->frame.stack, call->frame.stack, call->frame.return_address);
}

/* Whether the stack holds the outer frames' return addresses now. */
static bool is_in_memory(const struct parked_stack *stack)
{
    for (const struct saved_call *call = stack->calls; call; call = call->next)
        if (has_return_address(call) && call->frame.stack != stack->low &&
            !arch_stack_holds_call(stack->low, call->frame.stack, call->frame.return_address))
            return false;
    return true;
}

void call_stack_expect(uint64_t stack)
{
    lock(&callgraph_lock);
    for (uint64_t low = stack - sizeof(uint64_t); low <= stack; low += sizeof(uint64_t)) {
        uint64_t newest = table_get(&parked_by_stack, low);

        if (!is_parked_at(newest, low) || !is_parked_at(parked[newest - 1].older, low) ||
            is_in_memory(&parked[newest - 1]))
            continue;

        uint64_t *link = &parked[newest - 1].older;
        for (unsigned left = MOST_SHARERS; left && is_parked_at(*link, low); left--) {
            uint64_t number = *link;

            if (is_in_memory(&parked[number - 1])) {
                *link = parked[number - 1].older;
                parked[number - 1].older = newest;
                *table_at(&parked_by_stack, low) = number;
                break;
            }
            link = &parked[number - 1].older;
        }
    }
    unlock(&callgraph_lock);
}

bool call_stack_resume_at(struct call_stack *s, uint64_t stack, uint64_t pc)
{
    uint64_t low = stack - sizeof(uint64_t);

    lock(&callgraph_lock);

    uint64_t newest = table_get(&parked_by_stack, low);
    if (!is_parked_at(newest, low) || parked[newest - 1].return_address != pc)
        return resume(s, NULL);
    *table_at(&parked_by_stack, low) = parked[newest - 1].older;
    return resume(s, &parked[newest - 1]);
}

bool call_stack_resume_around(struct call_stack *s, uint64_t stack)
{
    lock(&callgraph_lock);
    for (size_t age = 1; age <= MIN(parked_count, RECENTLY_PARKED); age++) {
        struct parked_stack *each = &parked[(parked_count - age) % MAX_PARKED];

        if (each->low < stack && stack <= each->high)
            return resume(s, each);
    }
    return resume(s, NULL);
}

/* How many of the innermost calls are on the stack now, or UINT_MAX if all are. */
static unsigned count_in_memory(const struct parked_stack *stack)
{
    unsigned count = 0;
    bool is_whole = true;

    for (const struct saved_call *call = stack->calls; call; call = call->next) {
        if (!has_return_address(call))
            continue;
        count = is_on_stack(call) ? count + 1 : 0;
        is_whole &= count != 0;
    }
    return is_whole ? UINT_MAX : count;
}

/* Until its starter is resumed a coroutine has that one's calls too, which need not be in memory.
 */
static bool resume_best_at(struct call_stack *s, uint64_t low)
{
    uint64_t *best = NULL;
    unsigned most = TELLING_CALLS - 1, left = MOST_SHARERS;

    lock(&callgraph_lock);
    for (uint64_t *link = table_at(&parked_by_stack, low);
         left-- && most < UINT_MAX && is_parked_at(*link, low); link = &parked[*link - 1].older) {
        unsigned count = count_in_memory(&parked[*link - 1]);

        best = count > most ? link : best;
        most = MAX(most, count);
    }

    struct parked_stack *found = best ? &parked[*best - 1] : NULL;
    if (found)
        *best = found->older;
    return resume(s, found);
}

/* Returns the innermost of the longest run of calls above `low` that are on the stack, or NULL. */
static struct saved_call *last_in_memory(struct saved_call *calls, uint64_t low)
{
    struct saved_call *last = NULL;
    unsigned run = 0, longest = 0;

    for (struct saved_call *call = calls; call; call = call->next) {
        if (!has_return_address(call))
            continue;
        run = call->frame.stack > low && is_on_stack(call) ? run + 1 : 0;
        last = run > longest ? call : last;
        longest = MAX(longest, run);
    }
    return last;
}

/*
 * No stack was left here, so this is where a coroutine was started. Its outer calls are the
 * starter's, and go on. It keeps the rest, with the function that started it as their root.
 */
static void resume_starter(struct call_stack *s, uint64_t low)
{
    struct parked_stack *started = NULL;
    struct saved_call *last = NULL;

    lock(&callgraph_lock);
    for (size_t age = 1; age <= MIN(parked_count, RECENTLY_STARTED); age++) {
        struct parked_stack *each = &parked[(parked_count - age) % MAX_PARKED];
        struct saved_call *call = last_in_memory(each->calls, low);

        if (call && (!last || call->frame.stack < last->frame.stack)) {
            last = call;
            started = each;
        }
    }
    if (!started) {
        unlock(&callgraph_lock);
        return;
    }

    struct saved_call *outer = started->calls, *root = prepend(NULL, 0);
    started->high = root->frame.stack = last->frame.stack;
    while (last->next && !last->next->frame.stack)
        last = last->next;
    root->next = last->next;
    last->next = NULL;
    started->calls = root;
    unlock(&callgraph_lock);
    /* Only this thread resumes the coroutine, so its root can wait for an edge. */
    root->edge =
        call_edge_find(0, (struct code_address){0}, call_edges[last->edge].target.pc, EDGE_ROOT);
    call_stack_restore(s, outer);
}

void call_stack_resume_copied(struct call_stack *s, uint64_t low)
{
    call_stack_park(s);
    if (!resume_best_at(s, low))
        resume_starter(s, low);
}
