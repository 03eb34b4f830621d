#include "translator/linux/signals.h"

#include "translator/linux/native.h"
#include "translator/tools/counts.h"
#include "translator/x86/frame.h"
#include "translator/x86/log_writer.h"

enum { TRAP_OVERFLOW = 4 }; /* `int $4` raises SIGSEGV once it has run */
enum { CODE_PERF_EVENT = 6 };

static const uint8_t place_in_context[NO_REG] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

void context_save(struct context *context, const struct thread *thread)
{
    for (int i = 0; i < NO_REG; i++)
        context->gregs[place_in_context[i]] = thread->regs[i];
    context->gregs[REG_EFL] = thread->flags;
    context->gregs[REG_RIP] = thread->pc;
}

void context_load(struct thread *thread, const struct context *context)
{
    for (int i = 0; i < NO_REG; i++)
        thread->regs[i] = context->gregs[place_in_context[i]];
    thread->flags = context->gregs[REG_EFL];
    thread->pc = context->gregs[REG_RIP];
}

static bool is_between(uint64_t address, const char *start, const char *end)
{
    return address >= (uint64_t)start && address < (uint64_t)end;
}

/* The engine leaves the vector registers alone, so they are always the program's. */
static void hold_vector_state(struct thread *t, const struct context *context)
{
    const uint8_t *state = pointer(context->vector_state);

    t->signal.vector_size = state ? MIN(frame_vector_size(state), MAX_VECTOR_STATE) : 0;
    memcpy(t->signal.vector_state, state, t->signal.vector_size);
}

static void hold(struct thread *t, const siginfo_t *info, struct context *context, bool is_fault)
{
    t->signal.info = *info;
    t->signal.context_flags = context->flags;
    t->signal.segments = context->gregs[REG_CSGSFS];
    t->signal.error_code = context->gregs[REG_ERR];
    t->signal.trap_number = context->gregs[REG_TRAPNO];
    t->signal.fault_address = context->gregs[REG_CR2];
    t->signal.is_fault = is_fault;
    hold_vector_state(t, context);
    t->has_signal = true;
    context->mask = ~FAULT_SIGNALS;
}

static void go_to_engine(struct thread *t, struct context *context)
{
    t->is_stepping = false;
    t->flags &= ~(uint64_t)FLAG_TRAP;
    t->exit = NO_EXIT;
    context->gregs[REG_EFL] &= ~(uint64_t)FLAG_TRAP;
    context->gregs[REG_RIP] = (uint64_t)gate_dispatch;
}

static bool is_at_pushf(const struct trace *trace, const struct step *step, uint64_t offset)
{
    if (!(forms[step->form].traits & TRAIT_PUSHES_FLAGS))
        return false;

    struct instruction in = {0};
    memcpy(in.bytes, cache.code + trace->code + offset, MIN(step->length, trace->size - offset));
    decode(&in);
    return in.form == step->form;
}

/*
 * Takes the program's state from a thread that stopped in a trace, and counts what it ran there.
 * Unless it has faulted, that is possible only where a step starts, at a repeated instruction, or
 * at pushf, which would show the program the trap flag if it were stepped over.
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

    if (!is_at_start && !is_repeating && !has_faulted && !is_at_pushf(trace, step, offset))
        return false;
    context_load(t, context);
    t->pc = step->pc;
    t->is_inside = trace->is_inside;
    if (!is_at_start && step->borrowed != NO_REG)
        t->regs[step->borrowed] = t->spills[SPILL_SCRATCH];
    if (!is_at_start && step->flags & STEP_BORROWS_PAIR) {
        t->regs[RAX] = t->spills[SPILL_RAX];
        t->regs[RCX] = t->spills[SPILL_RCX];
    }
    log_end_stopped(t, trace, step->logged);
    count_stopped(t, trace, index, index + !is_at_start > trace->counted_before);
    if (is_repeating)
        count_repeats(t, trace);
    go_to_engine(t, context);
    return true;
}

/* Brings a thread that holds a signal to the engine, by single steps if it cannot stop here. */
static void stop_soon(struct thread *t, struct context *context)
{
    uint64_t *gregs = context->gregs, at = gregs[REG_RIP];

    if (cache_holds(at)) {
        if (leave_trace(t, context, false))
            return;
        t->is_stepping = true;
        gregs[REG_EFL] |= FLAG_TRAP;
        return;
    }
    t->is_stepping = false;
    gregs[REG_EFL] &= ~(uint64_t)FLAG_TRAP;
    if (is_between(at, gate_resume, gate_resume_end)) {
        gregs[REG_RIP] = (uint64_t)gate_dispatch;
    } else if (is_between(at, gate_call_check, gate_call_made)) {
        gregs[REG_RAX] = (uint64_t)(gregs[REG_RCX] ? CALL_TO_RESTART : CALL_NOT_MADE);
        gregs[REG_RIP] = (uint64_t)gate_call_done;
    }
}

static _Noreturn void report_own_fault(const struct thread *t, uint64_t address)
{
    char text[128], *end = put_text(text, "at the program's 0x");
    uint64_t big_endian = __builtin_bswap64(t->pc);

    signals_set_mask(~FAULT_SIGNALS);
    end = put_text(put_hex(end, &big_endian, sizeof(big_endian)), ": ");
    native_spell_bytes(end, address);
    journal_abort(SIM_ENGINE_FAULT, address, text);
}

static void on_fault(struct thread *t, siginfo_t *info, struct context *context)
{
    uint64_t at = context->gregs[REG_RIP];

    if (at == (uint64_t)gate_copy_access) {
        context->gregs[REG_RIP] = (uint64_t)gate_copy_done;
        return;
    }
    if (!cache_holds(at) || !leave_trace(t, context, true))
        report_own_fault(t, at);
    /* If a signal is held already, that goes first, and the instruction then faults again. */
    if (t->has_signal) {
        hold_vector_state(t, context);
        return;
    }
    if ((uint64_t)info->si_addr == at)
        info->si_addr = pointer(t->pc);
    hold(t, info, context, true);
}

/* The program's own instruction at `pc` has been run with the trap flag, and has faulted or not. */
static void end_probe(struct thread *t, const siginfo_t *info, struct context *context)
{
    bool has_faulted = context->gregs[REG_RIP] == t->pc && info->si_signo != SIGTRAP;

    t->is_probing = false;
    if (has_faulted) {
        hold(t, info, context, true);
    } else {
        t->refusal = SIM_UNKNOWN;
        t->refused_at = t->pc;
    }
    context_load(t, context);
    go_to_engine(t, context);
}

static void on_step(struct thread *t, const siginfo_t *info, struct context *context)
{
    if (!t->is_stepping) {
        t->refusal = SIM_DEBUGGED;
        t->was_stepping_itself = true;
        if (!t->has_signal)
            hold(t, info, context, true);
    }
    hold_vector_state(t, context);
    stop_soon(t, context);
}

void signal_arrived(int signal, siginfo_t *info, struct context *context)
{
    struct thread *t = thread_self();
    uint64_t trap = context->gregs[REG_TRAPNO];
    bool is_own_doing = SIGNAL_BIT(signal) & FAULT_SIGNALS && info->si_code > 0 &&
                        !(signal == SIGBUS && info->si_code == BUS_MCEERR_AO) &&
                        !(signal == SIGTRAP && info->si_code == CODE_PERF_EVENT);

    if (is_own_doing && t->is_probing) {
        end_probe(t, info, context);
    } else if (is_own_doing && signal == SIGTRAP && info->si_code == TRAP_TRACE) {
        on_step(t, info, context);
    } else if (is_own_doing && signal != SIGTRAP && trap != TRAP_OVERFLOW) {
        on_fault(t, info, context);
    } else if (!is_own_doing && (t->has_signal || t->is_probing ||
                                 SIGNAL_BIT(signal) & FAULT_SIGNALS &
                                     (t->wait_mask ? *t->wait_mask : t->signal_mask))) {
        /* One of the fault signals was sent, and must wait. Until then it is really blocked. */
        if (signal != SIGTRAP || !t->is_stepping) {
            signal_resend(t, info);
            context->mask |= SIGNAL_BIT(signal);
        }
    } else {
        hold(t, info, context, is_own_doing);
        stop_soon(t, context);
    }
}
