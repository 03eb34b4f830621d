#include "translator/tools/callgraph.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/call_paths.h"
#include "translator/tools/ranges.h"

/* A jump with the stack pointer further than this below the frame has gone to another stack. */
#define LARGEST_JUMP_FRAME (4 * KIB)

enum { MAX_PARKED = 1 << 16, RECENTLY_PARKED = 256, ROOT_SLACK = 64 };

/* The values of a call stack's `branch` that are no enum flow. */
enum { NO_BRANCH = 0, RETURN_FROM_HANDLER = FLOWS };

/* A call that has not returned. A tail call adds one with the same `stack`. */
struct call {
    struct call *outer;
    struct call *made_before;
    uint64_t stack; /* where its return address lies */
    uint64_t return_address;
    struct arrival at;
    /* not 0 if it only marks a signal's delivery, or a move to another stack */
    uint64_t left_stack;
    bool is_signal;
    bool is_resolver; /* the dynamic linker, which is no caller of what it jumps to */
};

static struct lock callgraph_lock;

static struct call *free_calls, *last_made;
/* Stacks that have been switched away from, in a ring; the table finds one by its stack pointer. */
static struct call *parked[MAX_PARKED];
static size_t parked_count;
static struct table parked_by_stack;

static bool is_on(void)
{
    return settings.options & SIM_CALL_GRAPH;
}

bool callgraph_leaves_function(const struct step *step, uint64_t address)
{
    if (!is_on())
        return false;

    const struct mapping *mapping = mapping_at(address);
    uint16_t module = mapping ? mapping->module : 0;

    return module != step->module ||
           range_function(module, address) != range_function(module, step->pc);
}

static struct call *push(struct call_stack *s, const struct arrival *at, uint64_t stack,
                         uint64_t return_address)
{
    if (!free_calls) {
        free_calls = memory_keep(sizeof(*free_calls));
        free_calls->made_before = last_made;
        last_made = free_calls;
    }

    struct call *call = free_calls;
    free_calls = call->outer;
    *call = (struct call){s->top, call->made_before, stack, return_address, *at, 0, false, false};
    return s->top = call;
}

static void pop_to(struct call **top, const struct call *keep)
{
    while (*top != keep) {
        struct call *call = *top;

        *top = call->outer;
        call->outer = free_calls;
        free_calls = call;
    }
}

static bool holds(const struct call *call, uint64_t pc)
{
    return pc >= call->at.start && pc < call->at.end;
}

/* The call in whose frame `stack` lies, if it lies in any but the innermost; or NULL. */
static struct call *call_around(struct call *inner, uint64_t stack)
{
    for (; inner && inner->outer; inner = inner->outer) {
        uint64_t bottom = inner->left_stack ? inner->left_stack : inner->stack + 1;

        if (bottom <= stack && stack <= inner->outer->stack)
            return inner->outer;
    }
    return NULL;
}

static void park(struct call_stack *s)
{
    size_t slot = parked_count++ % MAX_PARKED;

    pop_to(&parked[slot], NULL);
    parked[slot] = s->top;
    *table_at(&parked_by_stack, s->top->stack + sizeof(uint64_t)) = slot + 1;
    s->top = NULL;
}

static void unpark(struct call_stack *s, struct call **slot)
{
    struct call *top = *slot;

    *slot = NULL;
    park(s);
    s->top = top;
}

/* A stack that was left from the call that returns to this very place. */
static struct call **parked_exactly(uint64_t stack)
{
    uint64_t slot = table_get(&parked_by_stack, stack);

    return slot && parked[slot - 1] && parked[slot - 1]->stack + sizeof(uint64_t) == stack
               ? &parked[slot - 1]
               : NULL;
}

static struct call **parked_recently(uint64_t stack)
{
    for (size_t age = 1; age <= MIN(parked_count, RECENTLY_PARKED); age++) {
        struct call **slot = &parked[(parked_count - age) % MAX_PARKED];

        if (call_around(*slot, stack))
            return slot;
    }
    return NULL;
}

/* After longjmp, an exception or a switch of stacks. It leaves no calls if the stack is new. */
static void find_stack(struct call_stack *s, uint64_t stack, bool is_new)
{
    struct call **slot = is_new ? NULL : parked_exactly(stack);
    struct call *around = slot || is_new ? NULL : call_around(s->top, stack);

    if (!slot && !around && !is_new)
        slot = parked_recently(stack);
    if (slot) {
        unpark(s, slot);
        around = call_around(s->top, stack);
    }
    if (around)
        pop_to(&s->top, around);
    else if (!slot)
        park(s);
}

static const struct arrival *enter(struct call_path *from, uint16_t module, uint64_t pc,
                                   bool is_call)
{
    const struct arrival *at = call_paths_follow(from, module, pc);

    at->path->calls += at->counts_as_call && (is_call || (at->is_entry && at->start != at->end));
    return at;
}

static bool is_function_entry(uint16_t module, uint64_t pc)
{
    const struct place *place = call_paths_place(module, pc);

    return place->is_entry && place->start != place->end;
}

/* Control has come to another function with no call: by a tail call, or to a part kept apart. */
static void jump(struct call_stack *s, uint16_t module, uint64_t pc, uint64_t stack)
{
    struct call *top = s->top;
    const struct place place = *call_paths_place(module, pc);

    /* Where there are no symbols, nothing tells a tail call from any other jump. */
    if (place.start == place.end && top->at.start == top->at.end && !top->left_stack)
        return;
    if (top->is_resolver) {
        pop_to(&s->top, top->outer);
        top = s->top;
    }

    bool is_entry = is_function_entry(module, pc);
    for (struct call *each = top; !is_entry && each && each->stack == top->stack;
         each = each->outer)
        if (holds(each, pc)) {
            pop_to(&s->top, each);
            return;
        }

    /* A cycle of tail calls must not pile up. */
    const struct arrival *at = enter(top->at.path, module, pc, false);
    for (struct call *each = top; each && each->stack == top->stack; each = each->outer)
        if (each->at.path == at->path && each->at.start == at->start) {
            pop_to(&s->top, each);
            return;
        }
    push(s, at, top->stack, top->return_address)->is_resolver =
        top->at.is_stub && !at->is_stub && stack < top->stack;
}

static bool is_in_goroutine(const struct call *call, const struct goroutine *g)
{
    return call->stack >= g->low && call->stack <= g->high + ROOT_SLACK;
}

/* It goes on further up after a panic, and at another function if it is a new one in an old `g`. */
static void resume_goroutine(struct call_stack *s, uint64_t pc, uint64_t stack)
{
    struct goroutine *g = s->next_goroutine;

    pop_to(&s->top, NULL);
    s->top = g->calls;
    g->calls = NULL;
    s->next_goroutine = NULL;
    while (s->top && (s->top->stack < stack || !is_in_goroutine(s->top, g)))
        pop_to(&s->top, s->top->outer);
    if (s->top && !s->top->return_address && !holds(s->top, pc))
        pop_to(&s->top, NULL);
}

/* A handler can send the thread elsewhere. Go's makes it call a function, to preempt it. */
static unsigned flow_after_handler(const struct call_stack *s, uint64_t pc, uint64_t stack)
{
    if (pc == s->return_address && stack == s->resumed_stack)
        return NO_BRANCH;
    return stack + sizeof(uint64_t) == s->resumed_stack ? FLOW_CALL : FLOW_INDIRECT_JUMP;
}

static inline __attribute__((always_inline)) void arrive(struct thread *t, uint16_t module,
                                                         uint64_t pc, uint64_t stack)
{
    struct call_stack *s = &t->tools.calls;
    unsigned flow = s->branch;
    struct call *top = s->top;

    s->branch = NO_BRANCH;
    if (flow == RETURN_FROM_HANDLER)
        flow = flow_after_handler(s, pc, stack);
    if (flow == NO_BRANCH && top)
        return;
    if (flow == FLOW_CALL || flow == FLOW_INDIRECT_CALL) {
        /* `call 1f; 1: pop` only finds its own address. */
        if (top && pc == s->return_address)
            return;
        if (top && stack >= top->stack)
            find_stack(s, stack + sizeof(uint64_t), false);
        push(s, enter(s->top ? s->top->at.path : NULL, module, pc, true), stack, s->return_address);
        return;
    }
    if (s->next_goroutine && top == s->last_before_goroutine) {
        resume_goroutine(s, pc, stack);
    } else if (top && flow == FLOW_RETURN && stack - top->stack - sizeof(uint64_t) <= s->released) {
        uint64_t frame = top->stack, expected = top->return_address;

        while (s->top && s->top->stack == frame)
            pop_to(&s->top, s->top->outer);
        if (s->top && pc == expected)
            return;
    } else if (top && flow == FLOW_RETURN) {
        find_stack(s, stack, is_function_entry(module, pc));
    } else if (top && flow == FLOW_INDIRECT_JUMP &&
               (stack > top->stack || (top->stack - stack > LARGEST_JUMP_FRAME &&
                                       top->at.end != top->at.start && !holds(top, pc)))) {
        find_stack(s, stack, false);
    }
    if (!s->top)
        push(s, enter(NULL, module, pc, false), stack + ROOT_SLACK, 0);
    else if (!holds(s->top, pc))
        jump(s, module, pc, stack);
}

void callgraph_add(struct thread *t, int64_t cost)
{
    if (t->tools.calls.top)
        t->tools.calls.top->at.path->cost += cost;
}

static void settle(struct thread *t, uint64_t cost)
{
    callgraph_add(t, (int64_t)(cost - t->tools.calls.cost));
    t->tools.calls.cost = cost;
}

static void depart(struct thread *t, const struct step *branch, uint64_t cost)
{
    const struct instruction_type *type = step_type(branch);

    settle(t, cost);
    t->tools.calls.branch = type->flow;
    t->tools.calls.return_address = branch->pc + branch->length;
    t->tools.calls.released = type->pops_arguments ? UINT16_MAX : 0;
}

/* The calls of all threads and of all parked stacks point to paths. */
static void fold_paths(void)
{
    for (struct call *call = last_made; call; call = call->made_before)
        call->at.path->is_wanted = true;
    call_paths_fold();
}

const struct entry *callgraph_read(struct thread *t, const struct entry *entry,
                                   const struct entry *end)
{
    if (call_paths_are_too_many())
        fold_paths();
    for (; entry < end; entry++) {
        const struct step *step = entry_step(entry->info);

        if (entry_kind(entry->info) == ENTRY_COST)
            depart(t, step, entry->value);
        else if (entry_kind(entry->info) != ENTRY_ARRIVAL)
            break;
        else if (t->tools.calls.branch || !t->tools.calls.top)
            arrive(t, step->module, step->pc, entry->value);
    }
    return entry;
}

static uint16_t module_around(uint64_t pc)
{
    const struct mapping *mapping = mapping_at(pc);

    ranges_load(mapping ? mapping->module : 0);
    return mapping ? mapping->module : 0;
}

/* The handler counts as called by the function that it interrupts. */
static void enter_handler(struct thread *t, uint64_t pc, uint64_t stack)
{
    struct call_stack *s = &t->tools.calls;

    if (!is_on())
        return;
    lock(&engine_lock);

    uint16_t interrupted = module_around(pc), handler = module_around(t->pc);
    lock(&callgraph_lock);
    if (s->branch || !s->top)
        arrive(t, interrupted, pc, stack);
    settle(t, t->tools.cost);
    push(s, &(struct arrival){.path = s->top->at.path}, arch_stack_pointer(t) + sizeof(uint64_t),
         pc);
    s->top->left_stack = stack;
    s->top->is_signal = true;
    push(s, enter(s->top->at.path, handler, t->pc, true), arch_stack_pointer(t), 0);
    unlock(&callgraph_lock);
    unlock(&engine_lock);
}

static void leave_handler(struct thread *t)
{
    struct call *mark = t->tools.calls.top;

    if (!is_on())
        return;
    lock(&callgraph_lock);
    settle(t, t->tools.cost);
    while (mark && !mark->is_signal)
        mark = mark->outer;
    t->tools.calls.branch = mark ? RETURN_FROM_HANDLER : FLOW_INDIRECT_JUMP;
    if (mark) {
        t->tools.calls.return_address = mark->return_address;
        t->tools.calls.resumed_stack = mark->left_stack;
        pop_to(&t->tools.calls.top, mark->outer);
    }
    unlock(&callgraph_lock);
}

/* A function that is called on another stack is still a callee. */
static void change_stack(struct thread *t, uint64_t from, bool is_for_call)
{
    struct call_stack *s = &t->tools.calls;
    uint64_t to = arch_stack_pointer(t);

    if (!s->top)
        return;
    lock(&callgraph_lock);
    if (s->top->left_stack && !s->top->is_signal) {
        from = s->top->left_stack;
        pop_to(&s->top, s->top->outer);
    }
    if (is_for_call && (to > s->top->stack || to + LARGEST_JUMP_FRAME < from))
        push(s, &s->top->at, to + ROOT_SLACK, 0)->left_stack = from;
    unlock(&callgraph_lock);
}

static void leave_goroutine(struct thread *t, struct goroutine *g)
{
    lock(&callgraph_lock);
    settle(t, t->tools.cost);
    pop_to(&g->calls, NULL);
    g->calls = t->tools.calls.top;
    t->tools.calls.top = NULL;
    unlock(&callgraph_lock);
}

/* Its stack has moved by `distance` from the bounds that it still has. */
static void enter_goroutine(struct thread *t, struct goroutine *g, uint64_t distance)
{
    bool is_running = g == t->tools.stacks.goroutine;

    if (is_running)
        change_stack(t, t->tools.stacks.left_stack, false);
    for (struct call *call = is_running ? t->tools.calls.top : g->calls; call && distance;
         call = call->outer)
        call->stack += is_in_goroutine(call, g) ? distance : 0;
    t->tools.calls.next_goroutine = is_running ? NULL : g;
    t->tools.calls.last_before_goroutine = t->tools.calls.top;
}

/* Gives the current path the cost that it has run up so far. */
static void write_thread(struct thread *t)
{
    lock(&callgraph_lock);
    settle(t, t->tools.cost);
    unlock(&callgraph_lock);
}

static void end_thread(struct thread *t)
{
    lock(&callgraph_lock);
    pop_to(&t->tools.calls.top, NULL);
    unlock(&callgraph_lock);
}

static void write_process(void)
{
    lock(&callgraph_lock);
    /* Once paths are inexact anyway, fewer are quicker to read. */
    if (call_paths_were_folded())
        fold_paths();
    call_paths_write();
    unlock(&callgraph_lock);
}

static void after_fork(struct thread *t)
{
    t->tools.calls.cost = t->tools.cost;
    call_paths_clear();
}

static void switch_stack(struct thread *t, const struct stack_switch *change)
{
    if (!is_on())
        return;
    if (change->kind == SWITCH_TO_GOROUTINE)
        enter_goroutine(t, change->goroutine, change->distance);
    else if (change->kind == SWITCH_TO_SCHEDULER)
        leave_goroutine(t, change->goroutine);
    else
        change_stack(t, change->from, change->kind == SWITCH_FOR_CALL);
}

static void plan(struct probes *wanted)
{
    wanted->logs_calls |= is_on();
    wanted->reports_stacks |= is_on();
}

const struct tool callgraph_tool = {
    .lock = &callgraph_lock,
    .plan = plan,
    .enter_handler = enter_handler,
    .leave_handler = leave_handler,
    .switch_stack = switch_stack,
    .end_thread = end_thread,
    .after_fork = after_fork,
    .write_thread = write_thread,
    .write_process = write_process,
};
