/* Brings a thread that a signal has interrupted to the engine, with the program's exact state. */
#include "translator/tools/counts.h"
#include "translator/x86/context.h"
#include "translator/x86/exits.h"
#include "translator/x86/log_writer.h"
#include "translator/x86/protection_keys.h"

enum { FLAG_ZERO = 0x40, FAULT_OF_KEY = 0x20 };

static bool is_between(uint64_t address, const char *start, const char *end)
{
    return address >= (uint64_t)start && address < (uint64_t)end;
}

static void go_to_engine(struct thread *t, struct context *context)
{
    t->signals.is_stepping = false;
    cpu_of(t)->flags &= ~(uint64_t)FLAG_TRAP;
    t->exit = NO_EXIT;
    context->gregs[REG_EFL] &= ~(uint64_t)FLAG_TRAP;
    context->gregs[REG_RIP] = (uint64_t)arch_dispatch;
}

static struct instruction instruction_at(uint64_t address)
{
    struct instruction in = {.pc = address};

    memcpy(in.bytes, pointer(address), MAX_LENGTH);
    decode(&in);
    return in;
}

/*
 * Whether the instruction at `address` in a step reaches the program's memory, and so could fault.
 * The engine's own memory is reached through %gs, or by the jump through the table of landings.
 */
static bool could_fault(uint64_t address)
{
    struct instruction in = instruction_at(address);

    return in.kind == KIND_PLAIN && in.traits & (TRAIT_LOADS | TRAIT_STORES);
}

/*
 * Takes the program's state from a thread that stopped in a trace, and counts what it ran there.
 * That is possible where a step starts, and at any instruction that faults or could. The thread
 * must not be stepped over such a one: it can wait there for a page, or be a pushf, which would
 * show the program the trap flag.
 */
static bool leave_trace(struct thread *t, struct context *context, bool has_faulted)
{
    const struct trace *trace = cache_trace_at(context->gregs[REG_RIP]);

    if (!trace)
        return false;

    uint64_t offset = context->gregs[REG_RIP] - (uint64_t)cache.code - trace->code;
    const struct step *steps = trace_steps(trace);
    unsigned index = trace->step_count;

    while (index && steps[index - 1].offset > offset)
        index--;
    if (!index--)
        return false;

    const struct step *step = &steps[index];
    bool is_at_start = offset == step->offset;
    bool is_repeating = trace->repeat_offset && offset == trace->repeat_offset;

    if (!is_at_start && !has_faulted && !could_fault(context->gregs[REG_RIP]))
        return false;

    const struct cpu kept = *cpu_of(t);

    context_load(t, context);
    t->pc = step->pc;
    t->is_inside = trace->is_inside;
    if (!is_at_start && step->borrowed != NO_REG)
        cpu_of(t)->regs[step->borrowed] = cpu_of(t)->spills[SPILL_SCRATCH];
    if (!is_at_start && step->flags & STEP_BORROWS_PAIR)
        cpu_return_pair(cpu_of(t));
    log_leave_cache(cpu_of(t), &kept);
    log_end_stopped(t, trace, (struct log_extent){step->logged, index, false});
    count_stopped(t, trace, index, index + !is_at_start > trace->counted_before);
    if (is_repeating)
        exits_finish_repeat(t, trace);
    go_to_engine(t, context);
    return true;
}

/* In a trace it takes single steps, until the thread is at a place where it can stop. */
void arch_stop_soon(struct thread *t, struct context *context)
{
    uint64_t *gregs = context->gregs, at = gregs[REG_RIP];

    if (cache_holds(at)) {
        if (leave_trace(t, context, false))
            return;
        t->signals.is_stepping = true;
        gregs[REG_EFL] |= FLAG_TRAP;
        return;
    }
    t->signals.is_stepping = false;
    gregs[REG_EFL] &= ~(uint64_t)FLAG_TRAP;
    if (is_between(at, gate_resume, gate_resume_end)) {
        gregs[REG_RIP] = (uint64_t)arch_dispatch;
    } else if (is_between(at, gate_call_check, gate_call_made)) {
        gregs[REG_RAX] = (uint64_t)(gregs[REG_RCX] ? CALL_TO_RESTART : CALL_NOT_MADE);
        gregs[REG_RIP] = (uint64_t)gate_call_done;
    }
}

/* Makes a comparison of code_checks.c that only a key has kept from reading. */
static bool is_equal_despite_key(const struct instruction *in, const struct context *context)
{
    uint64_t address = context->gregs[REG_RCX] + (uint64_t)in->address.displacement;
    uint32_t rights = protection_keys_open();
    bool is_equal = memcmp(pointer(address), &in->immediate, forms[in->form].immediate_size) == 0;

    protection_keys_restore(rights);
    return is_equal;
}

bool arch_abandon_read(struct context *context)
{
    uint64_t at = context->gregs[REG_RIP];
    const struct trace *trace = cache_holds(at) ? cache_trace_at(at) : NULL;

    if (at == (uint64_t)gate_copy_access) {
        context->gregs[REG_RIP] = (uint64_t)gate_copy_done;
        return true;
    }
    if (!trace || at - (uint64_t)cache.code - trace->code >= trace_steps(trace)->offset)
        return false;

    /* Before its first step a trace reads only its own bytes. Those that are gone have changed. */
    struct instruction in = instruction_at(at);

    context->gregs[REG_RIP] += in.length;
    context->gregs[REG_EFL] &= ~(uint64_t)FLAG_ZERO;
    if (context->gregs[REG_ERR] & FAULT_OF_KEY && is_equal_despite_key(&in, context))
        context->gregs[REG_EFL] |= FLAG_ZERO;
    return true;
}

void arch_stop_if_exact(struct thread *t, struct context *context)
{
    if (cache_holds(context->gregs[REG_RIP]))
        leave_trace(t, context, false);
}

bool arch_recover_from_fault(struct thread *t, struct context *context)
{
    return cache_holds(context->gregs[REG_RIP]) && leave_trace(t, context, true);
}

void arch_end_native_step(struct thread *t, struct context *context)
{
    context_load(t, context);
    go_to_engine(t, context);
}
