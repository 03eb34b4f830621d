#include "translator/dispatch.h"

#include "translator/cache/capacity.h"
#include "translator/cache/pages.h"
#include "translator/linux/native.h"
#include "translator/linux/syscalls.h"
#include "translator/tools/counts.h"
#include "translator/tools/inside.h"
#include "translator/tools/models.h"
#include "translator/tools/requests.h"
#include "translator/x86/cpuid.h"
#include "translator/x86/frame.h"
#include "translator/x86/log_writer.h"
#include "translator/x86/stack_switch.h"
#include "translator/x86/translate.h"

enum { CHECKS_BETWEEN_LOOKS = 1024, LAHF_FLAGS = 0xd5, FLAG_OVERFLOW = 0x800 };

/* How a thread left translated code. The copies hold even if the cache is emptied meanwhile. */
struct departure {
    uint32_t index;
    uint64_t generation;
    struct exit exit;
    struct step last_step;
};

static void return_pair(struct thread *t)
{
    t->regs[RAX] = t->spills[SPILL_RAX];
    t->regs[RCX] = t->spills[SPILL_RCX];
}

/*
 * Completes the program's state and counts. It takes no lock, so that other threads can wait on it.
 */
static void finish_exit(struct thread *t, struct departure *from)
{
    const struct exit *exit = &from->exit;
    const struct trace *trace = &cache.traces[exit->trace];

    t->pc = exit->target;
    t->is_inside = exit->is_inside;
    switch ((enum exit_kind)exit->kind) {
    case EXIT_DIRECT:
        break;
    case EXIT_SIDE:
        log_end_stopped(t, trace, exit->logged);
        count_side_exit(t, trace, exit->step);
        break;
    case EXIT_UNWOUND:
        t->is_inside = inside_is_on_other_stack(t);
        /* fallthrough */
    case EXIT_LOOKUP:
        t->pc = t->regs[RAX];
        return_pair(t);
        break;
    case EXIT_EMULATE:
        from->last_step = trace_steps(trace)[trace->step_count - 1];
        if (trace->repeat_offset)
            count_repeats(t, trace);
        break;
    case EXIT_STALE:
    case EXIT_BUSY:
        t->flags &= ~(uint64_t)(LAHF_FLAGS | FLAG_OVERFLOW);
        t->flags |= (t->regs[RAX] >> 8 & LAHF_FLAGS) | (t->regs[RAX] & 1 ? FLAG_OVERFLOW : 0);
        return_pair(t);
        t->checks_left = CHECKS_BETWEEN_LOOKS;
        break;
    case EXIT_LOG_FULL:
        t->regs[RCX] = t->regs[trace->temporary_reg];
        t->regs[trace->temporary_reg] = t->spills[SPILL_TEMPORARY];
        break;
    }
}

static void emulate(struct thread *t, const struct departure *from)
{
    if (from->exit.step == KIND_SYSCALL)
        syscalls_emulate(t, &from->last_step);
    else if (from->exit.step == KIND_CPUID)
        cpu_emulate_cpuid(t);
    else if (from->exit.step == KIND_XGETBV)
        cpu_emulate_xgetbv(t);
    else if (from->exit.step == KIND_REQUEST)
        requests_answer(t);
    else if (!(from->last_step.flags & STEP_REPEATED))
        stack_switch_follow(t);
}

/*
 * Returns the exit to link to the next trace, or NO_EXIT. A stub that is new falls into that trace.
 */
static uint32_t prepare_link(const struct thread *t, const struct departure *from)
{
    if (from->index == NO_EXIT || from->generation != cache.generation)
        return NO_EXIT;
    switch (from->exit.kind) {
    case EXIT_DIRECT:
        return from->index;
    case EXIT_SIDE:
        return cache.exits[from->index].is_linked ? NO_EXIT : translate_side_stub(from->index);
    case EXIT_LOOKUP:
        return translate_landing(t->pc, t->is_inside);
    case EXIT_STALE:
        cache_drop(&cache.traces[from->exit.trace]);
        return NO_EXIT;
    case EXIT_BUSY:
        page_is_busy(t->pc);
        return NO_EXIT;
    default:
        return NO_EXIT;
    }
}

/* Returns false if there is no trace to run; `refused` is then the instruction in the way. */
static bool enter_trace(struct thread *t, const struct departure *from, struct instruction *refused)
{
    if (!cache_make_room())
        t->refusal = SIM_NO_MEMORY;
    if (t->refusal || native_has_begun(t))
        return false;

    uint32_t link = prepare_link(t, from);
    struct trace *trace = cache_find(t->pc, t->is_inside);

    if (!trace)
        trace = translate(t->pc, t->is_inside, refused);
    if (!trace)
        return false;
    if (link != NO_EXIT)
        cache_link(link, trace);
    t->resume = (uint64_t)trace_entry(trace);
    t->is_in_cache = true;
    return true;
}

/*
 * The CPU faults at a branch to any other address, and the engine no longer knows which that was.
 */
static bool is_canonical(uint64_t address)
{
    return (int64_t)(address << 16) >> 16 == (int64_t)address;
}

void dispatch(struct thread *t)
{
    struct departure from = {.index = t->exit, .generation = cache.generation};
    struct instruction refused;

    t->exit = NO_EXIT;
    if (from.index != NO_EXIT) {
        from.exit = cache.exits[from.index];
        finish_exit(t, &from);
    }
    if (t->log_offset != -LOG_SIZE)
        models_read_log(t);
    __atomic_store_n(&t->is_in_cache, false, __ATOMIC_RELEASE);
    if (from.exit.kind == EXIT_EMULATE)
        emulate(t, &from);
    if (t->has_signal)
        frame_deliver(t);
    lock(&engine_lock);

    bool has_trace = enter_trace(t, &from, &refused);
    unlock(&engine_lock);
    if (has_trace)
        return;
    if (t->refusal || native_has_begun(t))
        native_continue(t);
    if (!is_canonical(t->pc))
        t->refusal = SIM_WILD_BRANCH;
    else if (refused.kind == KIND_UNKNOWN)
        native_probe(t);
    else
        t->refusal = refused.kind == KIND_USES_GS ? SIM_USES_GS : SIM_UNKNOWN;
    native_continue(t);
}
