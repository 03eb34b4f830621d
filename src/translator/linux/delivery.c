#include "translator/linux/delivery.h"

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/process.h"
#include "translator/linux/signals.h"
#include "translator/tools/tools.h"
#include "translator/turns/timers.h"

#define STACK_DISARMS (1U << 31) /* SS_AUTODISARM */

static bool is_using_signal_stack(const struct thread *t)
{
    return !(t->signals.stack.ss_flags & STACK_DISARMS) &&
           is_on_signal_stack(&t->signals, arch_stack_pointer(t));
}

static long set_signal_stack(struct thread *t, stack_t stack)
{
    unsigned mode = (unsigned)stack.ss_flags & ~STACK_DISARMS;

    if (is_using_signal_stack(t))
        return -EPERM;
    if (mode != SS_DISABLE && mode != SS_ONSTACK && mode != 0)
        return -EINVAL;
    if (mode == SS_DISABLE)
        stack = (stack_t){.ss_flags = stack.ss_flags};
    else if (stack.ss_size < arch.least_signal_stack)
        return -ENOMEM;
    t->signals.stack = stack;
    return 0;
}

long delivery_sigaltstack(const struct system_call *call)
{
    struct thread *t = call->thread;
    const uint64_t *arguments = call->arguments;
    stack_t old = t->signals.stack, new;
    long result = 0;

    old.ss_flags = (int)(old.ss_flags & STACK_DISARMS);
    if (!old.ss_size)
        old.ss_flags |= SS_DISABLE;
    else if (is_using_signal_stack(t))
        old.ss_flags |= SS_ONSTACK;
    if (arguments[0])
        result = user_read(&new, arguments[0], sizeof(new)) ? set_signal_stack(t, new) : -EFAULT;
    if (result == 0 && arguments[1] && !user_write(arguments[1], &old, sizeof(old)))
        return -EFAULT;
    return result;
}

static bool push_frame(struct thread *t, const struct action *action)
{
    stack_t stack = t->signals.stack;
    uint64_t top = arch_signal_frame_top(t), limit = 0;

    if (is_using_signal_stack(t)) {
        limit = (uint64_t)stack.ss_sp + 1;
    } else if (action->flags & SA_ONSTACK && stack.ss_size) {
        limit = (uint64_t)stack.ss_sp + 1;
        top = (uint64_t)stack.ss_sp + stack.ss_size;
    }
    if (!arch_push_signal_frame(t, action, top, limit))
        return false;
    if (stack.ss_flags & STACK_DISARMS)
        t->signals.stack = (stack_t){.ss_flags = SS_DISABLE};
    return true;
}

static _Noreturn void die_of(struct thread *t, int signal)
{
    const struct action by_default = {0};

    process_end(t);
    SYSCALL(rt_sigaction, signal, &by_default, NULL, sizeof(by_default.mask));
    SYSCALL(tkill, t->tid, signal);
    signals_set_mask(~SIGNAL_BIT(signal));
    /* The first process of a pid namespace survives that, but not a real fault. */
    signals_set_mask(UINT64_MAX);
    arch_crash();
}

/* The fault was the engine's doing if the program is allowed to write there. */
static bool was_guard(const struct thread *t)
{
    const struct held_signal *held = &t->held;

    if (!held->is_fault || held->info.si_signo != SIGSEGV || held->info.si_code != SEGV_ACCERR ||
        !arch_held_fault_is_write(t))
        return false;
    lock(&engine_lock);

    bool is_allowed = page_allow_write((uint64_t)held->info.si_addr);
    unlock(&engine_lock);
    return is_allowed;
}

static _Noreturn void go_on_without_handler(struct thread *t)
{
    t->has_signal = false;
    t->signals.wait_mask = NULL;
    signals_unblock(t);
    arch_dispatch();
}

static struct action take_action(struct process *process, int signal)
{
    lock(&engine_lock);

    struct action action = process->actions[signal];
    if (action.handler > HANDLER_IGNORE && action.flags & SA_RESETHAND) {
        process->actions[signal].handler = HANDLER_DEFAULT;
        signals_install(process, signal);
    }
    unlock(&engine_lock);
    return action;
}

/* Returns only if the frame could not be written. */
static void act_on_signal(struct thread *t)
{
    struct held_signal *held = &t->held;
    int signal = held->info.si_signo;
    uint64_t mask = mask_in_force(&t->signals);
    uint64_t pc = t->pc, stack = arch_stack_pointer(t);
    struct action action = take_action(t->process, signal);

    if (held->is_fault && (action.handler <= HANDLER_IGNORE || mask & SIGNAL_BIT(signal)))
        die_of(t, signal);
    if (action.handler == HANDLER_DEFAULT && signal_is_fatal(signal) && t->process->pid != 1)
        die_of(t, signal);
    if (action.handler <= HANDLER_IGNORE) {
        /* The action has changed since it arrived, and now the kernel does what it says. */
        if (!(SIGNAL_BIT(signal) & FAULT_SIGNALS))
            signal_resend(t, &held->info);
        go_on_without_handler(t);
    }
    if (held->info.si_code == SI_TIMER)
        timer_take_signal(t, held->info.si_timerid, &held->info.si_overrun);
    if (!push_frame(t, &action))
        return;
    tools_enter_handler(t, pc, stack);
    t->signals.mask = mask | action.mask | (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(signal));
    t->signals.wait_mask = NULL;
    t->has_signal = false;
    arch_resume(t, t->signals.mask & ~FAULT_SIGNALS, 0);
}

void delivery_begin(struct thread *t)
{
    if (was_guard(t))
        go_on_without_handler(t);
    act_on_signal(t);
    if (t->held.info.si_signo != SIGSEGV) {
        t->held.info = (siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL};
        t->held.is_fault = true;
        act_on_signal(t);
    }
    die_of(t, SIGSEGV);
}

long delivery_sigreturn(const struct system_call *call)
{
    struct thread *t = call->thread;
    struct frame_rest rest;

    if (!signals_block(t))
        return CALL_NOT_MADE;
    if (!arch_pop_signal_frame(t, &rest))
        die_of(t, SIGSEGV);
    tools_leave_handler(t);
    set_signal_stack(t, rest.stack);
    t->signals.mask = rest.mask & ~UNBLOCKABLE_SIGNALS;
    arch_resume(t, t->signals.mask & ~FAULT_SIGNALS, rest.vector_state);
}
