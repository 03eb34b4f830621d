/* The engine's main loop: from an exit of translated code to the trace that comes next. */
#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/capacity.h"
#include "translator/cache/guide.h"
#include "translator/cache/pages.h"
#include "translator/linux/delivery.h"
#include "translator/linux/native.h"
#include "translator/linux/syscalls.h"
#include "translator/tools/counts.h"
#include "translator/tools/hooks.h"
#include "translator/tools/hot_traces.h"
#include "translator/tools/inside.h"
#include "translator/tools/other_threads.h"
#include "translator/tools/requests.h"
#include "translator/tools/tools.h"
#include "translator/turns/clock.h"
#include "translator/turns/spins.h"
#include "translator/turns/starvation.h"
#include "translator/turns/turns.h"

enum { CHECKS_BETWEEN_LOOKS = 1024, TIME_STAMP_WORK = 20 };

/* How a thread left translated code. The copies hold even if the cache is emptied meanwhile. */
struct departure {
    uint32_t index;
    uint64_t generation;
    struct exit exit;
    struct step last_step;
};

/* Completes the program's state and counts. The thread is still in the cache. */
static void finish_exit(struct thread *t, struct departure *from)
{
    const struct exit *exit = &from->exit;
    const struct trace *trace = &cache.traces[exit->trace];

    t->pc = exit->target;
    t->is_inside = exit->is_inside;
    arch_finish_exit(t, exit);
    switch (exit->kind) {
    case EXIT_SIDE:
        count_side_exit(t, trace, exit->step);
        break;
    case EXIT_WRONG_GUESS:
    case EXIT_NEAR_LIMIT:
        count_stopped(t, trace, exit->step, trace->counted_before <= exit->step);
        break;
    case EXIT_CALL_LOG_FULL:
        count_stopped(t, trace, exit->step, trace->counted_before < exit->step);
        break;
    case EXIT_UNWOUND:
        t->is_inside = inside_is_on_other_stack(t);
        break;
    case EXIT_SYSCALL:
    case EXIT_TIME_STAMP:
        from->last_step = *trace_last_step(trace);
        break;
    case EXIT_STALE:
    case EXIT_BUSY:
        t->checks_left = CHECKS_BETWEEN_LOOKS;
        break;
    default:
        break;
    }
}

/* Does what the exit asks for that can wait, or take engine_lock. The thread has left the cache. */
static void serve_exit(struct thread *t, const struct departure *from)
{
    if (from->exit.checks_limit && t->turn.work >= 0)
        spins_at_limit(t);
    switch (from->exit.kind) {
    case EXIT_BEFORE_ATOMIC:
        starvation_before_atomic(t);
        break;
    case EXIT_PAUSE:
        spins_pause(t);
        break;
    case EXIT_TIME_STAMP:
        t->turn.work += TIME_STAMP_WORK;
        turns_hold(t);
        arch_set_time_stamp(t, &from->last_step, clock_read_counter(t));
        break;
    case EXIT_SYSCALL:
        syscalls_make(t, &from->last_step);
        break;
    case EXIT_HOOK:
        hooks_serve(t, from->exit.step);
        break;
    case EXIT_REQUEST:
        requests_answer(t);
        break;
    case EXIT_STACK_SWITCH:
        lock(&engine_lock);
        tools_switch_stack(t);
        unlock(&engine_lock);
        break;
    default:
        break;
    }
}

/* These exits are never linked, and nearly always go on at the same trace as the last time. */
static bool remembers_next_trace(const struct exit *exit)
{
    return exit->kind == EXIT_SYSCALL || exit->kind == EXIT_REQUEST || exit->kind == EXIT_EMULATE ||
           exit->kind == EXIT_STACK_SWITCH || exit->kind == EXIT_LOG_FULL ||
           exit->kind == EXIT_NEAR_LIMIT || exit->kind == EXIT_AT_LIMIT ||
           exit->kind == EXIT_LOOKUP_AT_LIMIT || exit->kind == EXIT_PAUSE ||
           exit->kind == EXIT_TIME_STAMP || exit->kind == EXIT_BEFORE_ATOMIC;
}

/* Returns the exit to link to the next trace, or NO_EXIT. A new stub falls into that trace. */
static uint32_t prepare_link(const struct thread *t, const struct departure *from)
{
    switch (from->exit.kind) {
    case EXIT_DIRECT:
        return from->index;
    case EXIT_SIDE:
        return cache.exits[from->index].is_linked ? NO_EXIT : arch_emit_side_stub(from->index);
    case EXIT_LOOKUP:
        return arch_emit_landing(t->pc, t->is_inside, false);
    case EXIT_STALE:
        page_is_stale(t->pc);
        cache_drop(&cache.traces[from->exit.trace]);
        return NO_EXIT;
    case EXIT_WRONG_GUESS:
        guide_stop_guessing(t->pc);
        cache_drop(&cache.traces[from->exit.trace]);
        return NO_EXIT;
    case EXIT_SUSPENDED:
        if (!page_resume(t->pc))
            cache_drop(&cache.traces[from->exit.trace]);
        return NO_EXIT;
    case EXIT_BUSY:
        page_is_busy(t->pc);
        return NO_EXIT;
    default:
        return NO_EXIT;
    }
}

/* Returns false if there is no trace to run. The thread's refusal then says why, if it is known. */
static bool enter_trace(struct thread *t, const struct departure *from)
{
    if (t->tools.exits_left <= 0 && !native_has_begun(t))
        hot_traces_make(t);
    if (!cache_make_room())
        t->refusal.kind = SIM_NO_MEMORY;
    if (t->refusal.kind || native_has_begun(t))
        return false;

    bool has_exit = from->index != NO_EXIT && from->generation == cache.generation;
    /* A section may have begun or ended since, and an exit never leads to the other copy. */
    bool may_link = has_exit && from->exit.is_inside == t->is_inside;
    uint32_t link = may_link ? prepare_link(t, from) : NO_EXIT;
    struct trace *trace = cache_find(t->pc, t->is_inside);

    if (!trace)
        trace = arch_translate(t->pc, t->is_inside, NULL, &t->refusal.kind);
    if (!trace)
        return false;
    if (link != NO_EXIT)
        cache_link(link, trace);
    if (has_exit && remembers_next_trace(&from->exit))
        __atomic_store_n(&cache.exits[from->index].next_trace, trace_index(trace),
                         __ATOMIC_RELEASE);
    cache_enter(t, trace);
    return true;
}

/* Hooks come so often that the thread stays in the cache, and goes on in the same trace. */
static bool pass_hook(struct thread *t, const struct exit *exit)
{
    const struct trace *trace = &cache.traces[exit->trace];

    t->pc = exit->target;
    t->is_inside = exit->is_inside;
    if (t->tools.log_offset != t->tools.log_start)
        tools_read_log(t);
    if (!hooks_pass(t, exit->step, trace_steps(trace)) || memory_is_short)
        return false;
    t->exit = NO_EXIT;
    t->resume = (uint64_t)trace_entry(trace) + trace->hook_size;
    return true;
}

/*
 * The same goes for the call graph's full log. The program's state is not whole at that place. So
 * the thread's `exit` stays, and it leaves by that after all if a signal comes first.
 */
static bool pass_full_log(struct thread *t, const struct exit *exit)
{
    if (t->has_signal || memory_is_short)
        return false;
    tools_read_log(t);
    t->resume = (uint64_t)cache.code + exit->resume;
    return true;
}

static __attribute__((noinline)) void leave_cache(struct thread *t)
{
    struct departure from = {.index = t->exit, .generation = cache.generation};

    t->exit = NO_EXIT;
    if (from.index != NO_EXIT) {
        ASSERT(t->is_in_cache && from.index < cache.exit_count);
        from.exit = cache.exits[from.index];
        finish_exit(t, &from);
    }
    count_leave_cache(t);
    if (t->tools.log_offset != t->tools.log_start)
        tools_read_log(t);
    other_threads_leave_cache(t);
    __atomic_store_n(&t->is_in_cache, false, __ATOMIC_RELEASE);
    serve_exit(t, &from);
    other_threads_resume(t);
    if (memory_is_short)
        t->refusal.kind = SIM_NO_MEMORY;
    if (t->has_signal)
        delivery_begin(t);
    count_enter_cache(t);
    if (remembers_next_trace(&from.exit) && from.exit.next_trace && !t->refusal.kind &&
        cache_try_to_enter(t, from.exit.next_trace, from.generation))
        return;
    /* The code's page may have to be brought in by another thread, which may need the lock. */
    user_read(&(char){0}, t->pc, 1);
    lock(&engine_lock);

    bool has_trace = enter_trace(t, &from);
    unlock(&engine_lock);
    if (has_trace)
        return;
    if (t->refusal.kind || native_has_begun(t))
        native_continue(t);
    native_probe(t);
}

void dispatch(struct thread *t)
{
    const struct exit *exit = &cache.exits[t->exit];

    if (t->exit != NO_EXIT && ((exit->kind == EXIT_HOOK && pass_hook(t, exit)) ||
                               (exit->kind == EXIT_CALL_LOG_FULL && pass_full_log(t, exit))))
        return;
    leave_cache(t);
}
