#include "translator/linux/vfork.h"

#include <linux/futex.h>
#include <linux/sched.h>

#include "translator/base/user.h"
#include "translator/linux/poll_calls.h"
#include "translator/linux/signals.h"
#include "translator/turns/lifetime.h"

enum { CLONE3_WORDS = 16, CLONE3_FLAGS = 0, CLONE3_CHILD_TID = 2 };

/* Starts the child without waiting. The kernel clears the child's word on its exec or its exit. */
static long start(const struct system_call *call, uint64_t flags, struct thread *child)
{
    uint64_t word = (uint64_t)&child->birth.is_waited_for, request[CLONE3_WORDS], a[6];

    memcpy(a, call->arguments, sizeof(a));
    flags = (flags & ~(uint64_t)CLONE_VFORK) | CLONE_CHILD_CLEARTID;
    child->birth.is_waited_for = 1;
    if (call->number == CALL_CLONE3) {
        if (!user_read(request, a[0], a[1]))
            return -EFAULT;
        request[CLONE3_FLAGS] = flags;
        request[CLONE3_CHILD_TID] = word;
        a[0] = (uint64_t)request;
        return arch_clone(CALL_CLONE3, a, child, child->stack);
    }
    a[0] = call->number == SYS_clone ? flags : flags | SIGCHLD;
    a[1] = call->number == SYS_clone ? a[1] : 0;
    /* Of the fourth and fifth arguments, one is the thread pointer and the other the word. */
    a[3 + 4 - arch.clone_tls_argument] = word;
    return arch_clone(SYS_clone, a, child, child->stack);
}

static void wait_for(const struct system_call *call, uint32_t *word)
{
    struct thread *parent = call->thread;
    const uint64_t arguments[6] = {(uint64_t)word, FUTEX_WAIT, 1};

    signals_set_mask(~signals_that_kill(parent));
    poll_vfork_child(call, word);
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE)) {
        if (!parent->has_signal)
            arch_syscall(SYS_futex, arguments);
        else if (SIGNAL_BIT(parent->held.info.si_signo) & signals_that_kill(parent))
            return;
        else
            SYSCALL(futex, word, FUTEX_WAIT, 1);
    }
    signals_set_mask(~FAULT_SIGNALS);
}

long vfork_make(const struct system_call *call, uint64_t flags, struct thread *child)
{
    /* The kernel has only one such word for a thread. */
    if (flags & (CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID) ||
        (call->number == CALL_CLONE3 && call->arguments[1] > CLONE3_WORDS * sizeof(uint64_t)))
        return arch_clone(call->number, call->arguments, child, child->stack);

    long result = start(call, flags, child);

    turns_after_clone(call->thread, flags, (int)result);
    if (result < 0)
        child->birth.is_waited_for = 0;
    else
        wait_for(call, &child->birth.is_waited_for);
    return result;
}

long vfork_set_tid_address(const struct system_call *call)
{
    if (call->thread->birth.is_waited_for)
        return call->thread->tid;
    return arch_syscall(call->number, call->arguments);
}
