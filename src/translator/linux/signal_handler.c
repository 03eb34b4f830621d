/*
 * The engine's handler of every signal. It holds the signal until the thread is between two of the
 * program's instructions, and delivery.c then acts on it.
 */
#include "translator/base/journal.h"
#include "translator/linux/native.h"
#include "translator/linux/signals.h"

enum { CODE_PERF_EVENT = 6 }; /* TRAP_PERF */

static void hold(struct thread *t, const siginfo_t *info, struct context *context, bool is_fault)
{
    t->held.info = *info;
    t->held.is_fault = is_fault;
    arch_hold_context(t, context);
    t->has_signal = true;
    *arch_context_mask(context) = ~FAULT_SIGNALS;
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
    uint64_t at = arch_context_pc(context);

    if (arch_abandon_read(context))
        return;
    if (!arch_recover_from_fault(t, context))
        report_own_fault(t, at);
    /* If a signal is held already, that goes first, and the instruction then faults again. */
    if (t->has_signal) {
        arch_hold_vector_state(t, context);
        return;
    }
    if ((uint64_t)info->si_addr == at)
        info->si_addr = pointer(t->pc);
    hold(t, info, context, true);
}

/* The program's own instruction at `pc` has been run by itself, and has faulted or not. */
static void end_probe(struct thread *t, const siginfo_t *info, struct context *context)
{
    t->signals.is_probing = false;
    if (arch_context_pc(context) == t->pc && info->si_signo != SIGTRAP)
        hold(t, info, context, true);
    else
        t->refusal = (struct refusal){SIM_UNKNOWN, t->pc};
    arch_end_native_step(t, context);
}

static void on_step(struct thread *t, const siginfo_t *info, struct context *context)
{
    if (!t->signals.is_stepping) {
        t->refusal.kind = SIM_DEBUGGED;
        t->signals.was_stepping_itself = true;
        if (!t->has_signal)
            hold(t, info, context, true);
    }
    arch_hold_vector_state(t, context);
    arch_stop_soon(t, context);
}

/* Whether an instruction of this thread has raised it, as opposed to its being sent. */
static bool is_raised_here(int signal, const siginfo_t *info)
{
    return SIGNAL_BIT(signal) & FAULT_SIGNALS && info->si_code > 0 &&
           !(signal == SIGBUS && info->si_code == BUS_MCEERR_AO) &&
           !(signal == SIGTRAP && info->si_code == CODE_PERF_EVENT);
}

static void on_sent_signal(struct thread *t, const siginfo_t *info, struct context *context)
{
    int signal = info->si_signo;
    bool is_hidden = SIGNAL_BIT(signal) & signals_hidden(t);

    if (signal == NUDGE_SIGNAL && info->si_code == NUDGE_CODE) {
        t->signals.was_disturbed = true;
        arch_stop_if_exact(t, context);
        return;
    }
    if (!t->has_signal && !t->signals.is_probing && !is_hidden) {
        hold(t, info, context, false);
        arch_stop_soon(t, context);
        return;
    }
    t->signals.was_disturbed = true;
    if (is_hidden && !(SIGNAL_BIT(signal) & mask_in_force(&t->signals)))
        return;
    /* It must wait, or go to another thread. Until then this one really blocks it. */
    if (signal != SIGTRAP || !t->signals.is_stepping) {
        signal_resend(t, info);
        *arch_context_mask(context) |= SIGNAL_BIT(signal);
    }
}

void signal_arrived(int signal, siginfo_t *info, struct context *context)
{
    struct thread *t = arch_current_thread();

    if (!is_raised_here(signal, info)) {
        on_sent_signal(t, info, context);
    } else if (t->signals.is_probing) {
        end_probe(t, info, context);
    } else if (signal == SIGTRAP && info->si_code == TRAP_TRACE) {
        on_step(t, info, context);
    } else if (!arch_is_trap(signal, context)) {
        on_fault(t, info, context);
    } else {
        hold(t, info, context, true);
        arch_stop_soon(t, context);
    }
}
