#include "translator/tools/inside.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/paused_calls.h"
#include "translator/tools/ranges.h"

/* A smaller move than the first stays on its stack, and no stack is deeper than the second. */
#define SMALL_MOVE (4 * KIB)
#define DEEPEST_STACK (8 * MIB)

bool inside_mark_step(struct inside_marks *marks, struct step *step, bool is_first, bool is_call,
                      uint64_t jump_target)
{
    if (is_first)
        ranges_begin_trace(step->module);

    const struct sim_range *range = range_inside(step->module, step->pc);
    uint64_t entry = range ? range->entry + module_at(step->module)->base : 0;
    bool is_inlined = range && range->kind == SIM_RANGE_INLINED;
    bool is_outside = !marks->is_entered_inside && !marks->enters;

    if (range && step->pc == entry) {
        if (is_outside && !is_inlined && !is_first)
            return false;
        marks->enters |= is_outside && !is_inlined;
        step->flags |= STEP_ENTERS;
    }
    if (range && jump_target == entry)
        step->flags |= STEP_REENTERS;
    if (marks->is_entered_inside || marks->enters)
        return true;
    if (!is_inlined)
        step->flags |= STEP_UNCOUNTED;
    marks->calls_from_inlined = is_inlined && is_call;
    return true;
}

void inside_set_for_good(struct thread *t, bool is_inside)
{
    /* No stack lies above this frame. */
    t->tools.not_inside_stack = ~(UINT64_C(1) << 62);
    t->tools.has_no_frame = is_inside || settings.options & SIM_SECTIONS;
    t->is_inside = is_inside;
}

uint64_t inside_frame_of(const struct thread *t)
{
    return ~t->tools.not_inside_stack;
}

static struct stack_state *state_of_call(struct thread *t)
{
    struct stack_state *s = &t->tools.stacks;

    if (s->inside_frame != inside_frame_of(t)) {
        s->inside_frame = s->deepest = inside_frame_of(t);
        s->other_stack = 0;
    }
    return s;
}

static bool is_in_handler_elsewhere(const struct thread *t, uint64_t stack)
{
    return is_on_signal_stack(&t->signals, stack) &&
           !is_on_signal_stack(&t->signals, inside_frame_of(t) + arch_return_address_depth());
}

bool inside_is_on_other_stack(const struct thread *t)
{
    const struct stack_state *s = &t->tools.stacks;
    uint64_t stack = arch_stack_pointer(t);

    return is_in_handler_elsewhere(t, stack) ||
           (s->inside_frame == inside_frame_of(t) && s->other_stack &&
            s->other_stack + LONGJMP_SLACK - stack < DEEPEST_STACK &&
            stack - inside_frame_of(t) > LONGJMP_SLACK);
}

static void call_on_stack(struct thread *t, uint64_t from)
{
    uint64_t to = arch_stack_pointer(t);

    if (t->is_inside && (to > inside_frame_of(t) || to + SMALL_MOVE < from))
        state_of_call(t)->other_stack = to;
}

static bool stays_within_call(struct thread *t, uint64_t from, uint64_t to)
{
    struct stack_state *s = state_of_call(t);
    bool is_from_elsewhere =
        s->other_stack || from > s->inside_frame || is_in_handler_elsewhere(t, from);

    if (inside_is_on_other_stack(t))
        return true;
    s->other_stack = 0;
    if (is_from_elsewhere)
        return s->inside_frame - to < DEEPEST_STACK;
    /* A coroutine's stack can be an array in one of the call's frames, and it comes back down. */
    s->deepest = MIN(s->deepest, from);
    return to <= s->inside_frame && to + SMALL_MOVE >= s->deepest;
}

static void transfer(struct thread *t, uint64_t from)
{
    uint64_t to = arch_stack_pointer(t);

    if (t->is_inside && stays_within_call(t, from, to))
        return;

    uint64_t resumed = paused_calls_resume(to);
    paused_calls_leave(from, to, t->is_inside ? inside_frame_of(t) : 0);
    if (resumed)
        t->tools.not_inside_stack = ~resumed;
    /* Above the frame, the return or the jump that follows ends the count. */
    t->is_inside = resumed || (t->is_inside && to > inside_frame_of(t));
}

/* The copy itself is counted for neither side. */
static void leave_before_copy(struct thread *t, uint64_t from)
{
    struct pause_kind *call =
        paused_calls_leave_copied(from, t->is_inside ? inside_frame_of(t) : 0);

    if (t->is_inside)
        t->tools.stacks.copied_call = call;
    t->is_inside = false;
}

static void arrive_after_copy(struct thread *t, uint64_t from)
{
    uint64_t frame =
        paused_calls_resume_copied(from, arch_stack_pointer(t), t->tools.stacks.copied_call);

    if (frame)
        t->tools.not_inside_stack = ~frame;
    t->is_inside = frame;
}

static void leave_goroutine(struct thread *t, struct goroutine *g)
{
    g->inside_frame =
        t->is_inside && inside_frame_of(t) - g->low < g->high - g->low ? inside_frame_of(t) : 0;
    t->is_inside = false;
}

/* It goes on above the frame if it has recovered from a panic, or if it is a new goroutine. */
static void enter_goroutine(struct thread *t, const struct goroutine *g, uint64_t distance)
{
    t->tools.not_inside_stack = ~(g->inside_frame + distance);
    t->is_inside = g->inside_frame && arch_stack_pointer(t) <= inside_frame_of(t);
    t->tools.stacks.inside_frame = 0;
}

/* A script's code keeps to one stack, though Java's interpreter loads the pointer at each return.
 */
static bool runs_script(const struct thread *t)
{
    const struct mapping *mapping =
        settings.options & SIM_INSIDE_SCRIPTS ? mapping_at(t->pc) : NULL;

    return mapping && !module_at(mapping->module)->file;
}

static void switch_stack(struct thread *t, const struct stack_switch *change)
{
    if (t->tools.has_no_frame || runs_script(t))
        return;
    switch (change->kind) {
    case SWITCH_FOR_CALL:
        call_on_stack(t, change->from);
        break;
    case SWITCH_FOR_TRANSFER:
        transfer(t, change->from);
        break;
    case SWITCH_TO_GOROUTINE:
        if (change->goroutine == t->tools.stacks.goroutine)
            leave_goroutine(t, change->goroutine);
        enter_goroutine(t, change->goroutine, change->distance);
        break;
    case SWITCH_BEFORE_COPY:
        leave_before_copy(t, change->from);
        break;
    case SWITCH_AFTER_COPY:
        arrive_after_copy(t, change->from);
        break;
    case SWITCH_TO_SCHEDULER:
        leave_goroutine(t, change->goroutine);
        break;
    }
}

/* The threads of Go's runtime go on to run any goroutine, whichever one made them start. */
static void start_thread(struct thread *child, const struct thread *parent)
{
    bool is_of_runtime = parent->tools.stacks.goroutine && child->process == parent->process;

    if (parent->is_inside && !is_of_runtime && !(settings.options & SIM_INSIDE_ALONE))
        inside_set_for_good(child, true);
}

static void after_fork(struct thread *survivor)
{
    if (survivor->is_inside && !(settings.options & SIM_INSIDE_ALONE))
        inside_set_for_good(survivor, true);
}

static void plan(struct probes *wanted)
{
    wanted->reports_stacks |= (settings.options & SIM_INSIDE) != 0;
}

const struct tool inside_tool = {.plan = plan,
                                 .switch_stack = switch_stack,
                                 .start_thread = start_thread,
                                 .after_fork = after_fork};
