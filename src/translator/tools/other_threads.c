#include "translator/tools/other_threads.h"

#include "translator/cache/capacity.h"
#include "translator/tools/counts.h"
#include "translator/tools/return_hooks.h"

/* Stopping the threads undoes every link between traces, so it is done only so many times. */
enum { MAX_STOPS = 64 };

static bool is_on;
static unsigned stops;

/* Threads read these two without a lock. A goroutine that waits inside is among the first. */
static unsigned callers_inside, entries;

static void publish(struct thread *t, bool is_inside)
{
    struct other_thread_state *s = &t->tools.other;

    if (is_inside == s->is_caller)
        return;
    s->is_caller = is_inside;
    s->seen_entries += is_inside;
    __atomic_add_fetch(&entries, is_inside, __ATOMIC_RELAXED);
    __atomic_add_fetch(&callers_inside, is_inside ? 1U : -1U, __ATOMIC_RELAXED);
}

/* A thread that was started inside may outlive the call, and so does not stand for it. */
static bool is_caller(const struct thread *t)
{
    return t->is_inside && !t->tools.has_no_frame;
}

static void keep_or_drop_counts(struct thread *t)
{
    struct other_thread_state *s = &t->tools.other;
    bool is_kept =
        s->has_seen_caller || s->seen_entries != __atomic_load_n(&entries, __ATOMIC_RELAXED);

    for (unsigned i = 0; is_kept && i < SIM_QUANTITIES; i++)
        s->counts[i] += t->tools.outside[i];
    memset(t->tools.outside, 0, sizeof(t->tools.outside));
}

void other_threads_leave_cache(struct thread *t)
{
    if (!is_on)
        return;
    keep_or_drop_counts(t);
    publish(t, is_caller(t));
}

void other_threads_resume(struct thread *t)
{
    struct other_thread_state *s = &t->tools.other;

    if (!is_on)
        return;
    s->seen_entries = __atomic_load_n(&entries, __ATOMIC_RELAXED);
    s->has_seen_caller = __atomic_load_n(&callers_inside, __ATOMIC_RELAXED) > s->is_caller;
}

bool other_threads_want_hooks(void)
{
    return is_on && stops < MAX_STOPS;
}

void other_threads_pass_hook(struct thread *t, const struct sim_range *entered)
{
    if (!other_threads_want_hooks() || t->is_inside)
        return;
    cache_stop_threads();
    if (entered) {
        publish(t, true);
        return_hook_add(t, true);
    }
    if (++stops == MAX_STOPS)
        cache_empty();
}

static void switch_stack(struct thread *t, const struct stack_switch *change)
{
    struct goroutine *g = change->goroutine;

    if (!is_on)
        return;
    publish(t, is_caller(t));
    if (change->kind != SWITCH_TO_GOROUTINE && change->kind != SWITCH_TO_SCHEDULER)
        return;

    bool waits_inside = change->kind == SWITCH_TO_SCHEDULER && g->inside_frame;
    __atomic_add_fetch(&callers_inside, (unsigned)waits_inside - g->waits_inside, __ATOMIC_RELAXED);
    g->waits_inside = waits_inside;
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    if (!is_on && settings.options & SIM_OTHER_THREADS && child->process == parent->process) {
        is_on = true;
        count_outside_too();
    }
    other_threads_resume(child);
}

static void end_thread(struct thread *t)
{
    publish(t, false);
}

static void after_fork(struct thread *survivor)
{
    survivor->tools.other = (struct other_thread_state){0};
    callers_inside = 0;
}

static void write_thread(struct thread *t)
{
    struct other_thread_state *s = &t->tools.other;

    if (!is_on || !t->tid)
        return;
    keep_or_drop_counts(t);
    journal_add((struct sim_record){.kind = SIM_OTHER_THREAD,
                                    .pid = (uint32_t)t->process->pid,
                                    .id = stops == MAX_STOPS,
                                    .quantities = SIM_BIT(SIM_QUANTITIES) - 1},
                s->counts, sizeof(s->counts), "");
    memset(s->counts, 0, sizeof(s->counts));
}

const struct tool other_threads_tool = {.switch_stack = switch_stack,
                                        .start_thread = start_thread,
                                        .end_thread = end_thread,
                                        .after_fork = after_fork,
                                        .write_thread = write_thread};
