/* Brings a thread that a signal has interrupted to the engine, with the program's exact state. */
#include "translator/arm64/interpret.h"
#include "translator/arm64/log_writer.h"
#include "translator/tools/counts.h"

static bool is_between(uint64_t address, const char *start, const char *end)
{
    return address >= (uint64_t)start && address < (uint64_t)end;
}

static void go_to_engine(struct thread *t, struct context *context)
{
    t->exit = NO_EXIT;
    context->regs[X18] = (uint64_t)t;
    context->pc = (uint64_t)arch_dispatch;
}

static uint64_t offset_in(const struct trace *trace, uint64_t address)
{
    return address - (uint64_t)cache.code - trace->code;
}

/*
 * If the thread is in a step that has not been committed, takes the program's state as it was
 * before that, counts what ran of the trace, and returns the step. Otherwise it returns NULL.
 */
static const struct step *leave_trace(struct thread *t, struct context *context)
{
    const struct trace *trace = cache_trace_at(context->pc);

    if (!trace)
        return NULL;

    uint64_t offset = offset_in(trace, context->pc);
    const struct step *steps = trace_steps(trace);
    bool has_begun = offset >= steps->offset;
    unsigned index = trace->step_count - 1U;

    while (index && steps[index].offset > offset)
        index--;
    if (offset > step_commit_offset(&steps[index]))
        return NULL;
    context_load(t, context, RESERVED_REGISTERS | cpu_of(t)->borrowed);
    cpu_of(t)->borrowed = 0;
    t->pc = steps[index].pc;
    t->is_inside = has_begun ? trace->is_inside : trace->is_entered_inside;
    if (index)
        log_end_stopped(t, trace, (struct log_extent){steps[index].logged, index, false});
    count_stopped(t, trace, index, false);
    go_to_engine(t, context);
    return &steps[index];
}

/* The way leads to a step, or else to gate_enter. */
static void leave_cache(struct thread *t, struct context *context)
{
    while (cache_holds(context->pc) && !leave_trace(t, context))
        interpret(context);
}

/* The kernel leaves no sign of whether it has gone back to a call, or has yet to get it. */
void arch_stop_soon(struct thread *t, struct context *context)
{
    if (is_between(context->pc, gate_resume, gate_resume_end)) {
        context->pc = (uint64_t)arch_dispatch;
    } else if (is_between(context->pc, gate_call_check, gate_call + INSTRUCTION_SIZE)) {
        context->regs[X0] =
            (uint64_t)(context->pc == (uint64_t)gate_call ? CALL_TO_RESTART : CALL_NOT_MADE);
        context->pc = (uint64_t)gate_call_done;
    } else {
        leave_cache(t, context);
    }
}

void arch_stop_if_exact(struct thread *t, struct context *context)
{
    leave_cache(t, context);
}

bool arch_abandon_read(struct context *context)
{
    const struct trace *trace = cache_holds(context->pc) ? cache_trace_at(context->pc) : NULL;

    if (is_between(context->pc, gate_copy_words, gate_copy_done)) {
        context->pc =
            (uint64_t)(context->pc < (uint64_t)gate_copy_bytes ? gate_copy_bytes : gate_copy_done);
        return true;
    }
    if (!trace || offset_in(trace, context->pc) >= trace_steps(trace)->offset)
        return false;
    /* Before its first step a trace reads only its own words. No instruction is all ones. */
    context->regs[X17] = UINT64_MAX;
    context->pc += INSTRUCTION_SIZE;
    return true;
}

/* The kernel calls the fault of an atomic instruction a read, so the step tells more. */
bool arch_recover_from_fault(struct thread *t, struct context *context)
{
    const struct step *step = cache_holds(context->pc) ? leave_trace(t, context) : NULL;

    cpu_of(t)->has_faulted_in_store = step && step_type(step)->stores;
    return step;
}

bool arch_held_fault_is_write(const struct thread *t)
{
    return cpu_of(t)->has_faulted_in_store;
}

void arch_end_native_step(struct thread *t, struct context *context)
{
    context_load(t, context, 0);
    t->pc = context->pc;
    cpu_of(t)->has_faulted_in_store = false;
    go_to_engine(t, context);
}
