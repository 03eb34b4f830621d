#include "translator/tools/callgraph.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/call_switches.h"
#include "translator/tools/ranges.h"
#include "translator/tools/thread_calls.h"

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
