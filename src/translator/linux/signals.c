#include "translator/linux/signals.h"

#include "translator/base/user.h"
#include "translator/cache/pages.h"

enum { SIGNALS = _NSIG - 1 };

bool signal_restarts_calls(const struct thread *t)
{
    const struct action *action = &t->process->actions[t->held.info.si_signo];

    return action->handler <= HANDLER_IGNORE || action->flags & SA_RESTART;
}

bool signal_is_fatal(int signal)
{
    return !(SIGNAL_BIT(signal) & (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |
                                   SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGTSTP) |
                                   SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU)));
}

static void set_action(int signal, const struct action *action)
{
    SYSCALL(rt_sigaction, signal, action, NULL, sizeof(action->mask));
}

/*
 * A signal that would kill is caught too, so that the counts are written first. The first process
 * of a pid namespace is not killed by those.
 */
void signals_install(const struct process *process, int signal)
{
    struct action action = process->actions[signal];
    bool is_handled = action.handler > HANDLER_IGNORE;

    if (SIGNAL_BIT(signal) & UNBLOCKABLE_SIGNALS)
        return;
    if (is_handled || SIGNAL_BIT(signal) & FAULT_SIGNALS ||
        (action.handler == HANDLER_DEFAULT && signal_is_fatal(signal) && process->pid != 1)) {
        action.handler = (uint64_t)arch_signal_entry;
        action.flags &= SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT;
        action.flags |=
            SA_SIGINFO | SA_ONSTACK | ACTION_HAS_RESTORER | (is_handled ? 0 : SA_RESTART);
        action.restorer = (uint64_t)arch_signal_return;
        action.mask = UINT64_MAX;
    }
    set_action(signal, &action);
}

void signals_uninstall(const struct process *process, uint64_t signals)
{
    for (int signal = 1; signal <= SIGNALS; signal++)
        if (SIGNAL_BIT(signal) & signals)
            set_action(signal, &process->actions[signal]);
}

void signals_start(struct thread *thread, uint64_t ignored)
{
    for (int signal = 1; signal <= SIGNALS; signal++) {
        struct action *action = &thread->process->actions[signal];

        SYSCALL(rt_sigaction, signal, NULL, action, sizeof(action->mask));
        if (ignored & SIGNAL_BIT(signal))
            action->handler = HANDLER_IGNORE;
        /* Setting an action that ignores a signal would discard one that is pending. */
        if (SIGNAL_BIT(signal) & FAULT_SIGNALS ||
            (action->handler == HANDLER_DEFAULT && signal_is_fatal(signal)))
            signals_install(thread->process, signal);
    }
}

void signals_set_mask(uint64_t mask)
{
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

bool signals_block(const struct thread *thread)
{
    signals_set_mask(~FAULT_SIGNALS);
    return !thread->has_signal;
}

void signals_unblock(const struct thread *thread)
{
    uint64_t mask = thread->signals.mask & ~FAULT_SIGNALS;

    /* If a signal is held by now, its delivery sets the mask. */
    arch_syscall(SYS_rt_sigprocmask, (uint64_t[6]){SIG_SETMASK, (uint64_t)&mask, 0, sizeof(mask)});
}

void signal_resend(const struct thread *thread, const siginfo_t *info)
{
    /* Given a thread's own id, the first call sends to its process, and keeps the sender's name. */
    if (info->si_code == SI_USER || info->si_code == SI_QUEUE)
        SYSCALL(rt_sigqueueinfo, thread->tid, info->si_signo, info);
    else
        SYSCALL(rt_tgsigqueueinfo, thread->process->pid, thread->tid, info->si_signo, info);
}

uint64_t signals_hidden(const struct thread *thread)
{
    uint64_t hidden = FAULT_SIGNALS & mask_in_force(&thread->signals);

    for (uint64_t rest = FAULT_SIGNALS; rest; rest &= rest - 1)
        if (thread->process->actions[__builtin_ctzll(rest) + 1].handler == HANDLER_IGNORE)
            hidden |= rest & -rest;
    return hidden;
}

uint64_t signals_that_kill(const struct thread *thread)
{
    uint64_t fatal = 0;

    for (int signal = 1; signal <= SIGNALS && thread->process->pid != 1; signal++)
        if (thread->process->actions[signal].handler == HANDLER_DEFAULT && signal_is_fatal(signal))
            fatal |= SIGNAL_BIT(signal);
    return fatal & ~thread->signals.mask;
}

long signals_sigaction(const struct system_call *call)
{
    struct thread *thread = call->thread;
    const uint64_t *arguments = call->arguments;

    /* The flags that the kernel keeps; it drops the rest, so that programs can test for them. */
    const uint64_t known = SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK | SA_RESTART |
                           SA_NODEFER | SA_RESETHAND | ACTION_HAS_RESTORER | 0x800;
    int signal = (int)arguments[0];
    struct action new, old;

    if (arguments[3] != sizeof(new.mask))
        return -EINVAL;
    if (arguments[1] && !user_read(&new, arguments[1], sizeof(new)))
        return -EFAULT;
    if (signal < 1 || signal > SIGNALS ||
        (arguments[1] && SIGNAL_BIT(signal) & UNBLOCKABLE_SIGNALS))
        return -EINVAL;
    lock(&engine_lock);
    old = thread->process->actions[signal];
    if (arguments[1]) {
        new.flags &= known;
        new.mask &= ~UNBLOCKABLE_SIGNALS;
        thread->process->actions[signal] = new;
        signals_install(thread->process, signal);
    }
    unlock(&engine_lock);
    return arguments[2] && !user_write(arguments[2], &old, sizeof(old)) ? -EFAULT : 0;
}

long signals_sigprocmask(const struct system_call *call)
{
    struct thread *thread = call->thread;
    const uint64_t *arguments = call->arguments;
    uint64_t old = thread->signals.mask, given;
    int how = (int)arguments[0];

    if (arguments[3] != sizeof(old))
        return -EINVAL;
    if (arguments[1]) {
        if (!user_read(&given, arguments[1], sizeof(given)))
            return -EFAULT;
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
            return -EINVAL;
        if (how != SIG_SETMASK)
            given = how == SIG_BLOCK ? old | given : old & ~given;
        thread->signals.mask = given & ~UNBLOCKABLE_SIGNALS;
        given &= ~FAULT_SIGNALS;

        long result = arch_syscall(SYS_rt_sigprocmask,
                                   (uint64_t[6]){SIG_SETMASK, (uint64_t)&given, 0, sizeof(given)});
        if (result != 0) {
            thread->signals.mask = old;
            return result;
        }
    }
    return arguments[2] && !user_write(arguments[2], &old, sizeof(old)) ? -EFAULT : 0;
}
