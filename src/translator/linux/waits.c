#include "translator/linux/waits.h"

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/signals.h"

/* A handler that ends the wait runs under the wait's mask, and returns to the usual one. */
static long wait_with_mask(const struct system_call *call, uint64_t mask)
{
    struct thread *t = call->thread;

    if (t->has_signal)
        return CALL_NOT_MADE;
    if (!mask)
        return waits_sleep(call);
    if (user_read(&t->signals.wait_mask_storage, mask, sizeof(uint64_t)))
        t->signals.wait_mask = &t->signals.wait_mask_storage;

    long result = arch_syscall(call->number, call->arguments);
    if (result != -EINTR || !t->has_signal)
        t->signals.wait_mask = NULL;
    return result;
}

/* Starting the wait again after a hidden signal would also start its time again. */
long waits_sleep(const struct system_call *call)
{
    uint64_t hidden = signals_hidden(call->thread);

    if (!hidden)
        return arch_syscall(call->number, call->arguments);
    SYSCALL(rt_sigprocmask, SIG_BLOCK, &hidden, NULL, sizeof(hidden));

    long result = arch_syscall(call->number, call->arguments);
    SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &hidden, NULL, sizeof(hidden));
    return result;
}

static uint64_t address_at(uint64_t place)
{
    uint64_t address = 0;

    if (place)
        user_read(&address, place, sizeof(address));
    return address;
}

long waits_sigsuspend(const struct system_call *call)
{
    return wait_with_mask(call, call->arguments[0]);
}

long waits_ppoll(const struct system_call *call)
{
    return wait_with_mask(call, call->arguments[3]);
}

long waits_epoll(const struct system_call *call)
{
    return wait_with_mask(call, call->arguments[4]);
}

long waits_pselect(const struct system_call *call)
{
    return wait_with_mask(call, address_at(call->arguments[5]));
}

long waits_io_uring(const struct system_call *call)
{
    /* IORING_ENTER_GETEVENTS, IORING_ENTER_EXT_ARG and IORING_ENTER_EXT_ARG_REG */
    enum { WAITS = 1 << 0, HAS_STRUCT = 1 << 3, HAS_OFFSET = 1 << 6 };
    uint64_t flags = call->arguments[3], mask = call->arguments[4];

    pages_stop_guarding();
    if (!(flags & WAITS) || flags & HAS_OFFSET)
        return wait_with_mask(call, 0);
    return wait_with_mask(call, flags & HAS_STRUCT ? address_at(mask) : mask);
}
