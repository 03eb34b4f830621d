#include "translator/linux/memory_locks.h"

#include <sys/mman.h>

#include "translator/arch.h"
#include "translator/linux/maps_file.h"

/* The flags of the last mlockall, if they include MCL_FUTURE. */
static int future_flags;

/* Only the first call tells of the limit. The second also fails for memory without access. */
static long lock_range(uint64_t start, uint64_t end, int flags)
{
    long result = SYSCALL(mlock2, start, end - start, MLOCK_ONFAULT);

    if (result == 0 && !(flags & MCL_ONFAULT))
        SYSCALL(mlock, start, end - start);
    return result;
}

bool memory_lock_new(uint64_t start, uint64_t end)
{
    return !future_flags || start >= end || lock_range(start, end, future_flags) == 0;
}

struct locking {
    int flags;
    long result;
};

static bool lock_mapping(void *state, uint64_t start, uint64_t end)
{
    struct locking *locking = state;

    /* The kernel's own page of vsyscalls is listed too, at a negative address. */
    if ((int64_t)start >= 0)
        locking->result = lock_range(start, end, locking->flags);
    return locking->result == 0;
}

long memory_mlockall(const struct system_call *call)
{
    struct locking locking = {.flags = (int)call->arguments[0]};

    if (locking.flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) ||
        !(locking.flags & ~MCL_ONFAULT))
        return -EINVAL;
    /* Locking nothing fails if the program may not lock at all. */
    locking.result = SYSCALL(mlock, 0, 0);
    if (locking.result != 0)
        return locking.result;
    if (locking.flags & MCL_CURRENT && !maps_file_visit(lock_mapping, &locking)) {
        if (locking.result == 0)
            return arch_syscall(call->number, call->arguments);
        SYSCALL(munlockall, 0);
        return locking.result;
    }
    future_flags = locking.flags & MCL_FUTURE ? locking.flags : 0;
    return 0;
}

long memory_munlockall(const struct system_call *call)
{
    future_flags = 0;
    return arch_syscall(call->number, call->arguments);
}

void memory_locks_after_fork(void)
{
    future_flags = 0;
}
