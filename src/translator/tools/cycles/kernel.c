#include "translator/tools/cycles/kernel.h"

#include <fcntl.h>
#include <linux/mman.h>
#include <linux/sched.h>
#include <sys/shm.h>

#include "translator/base/syscall_numbers.h"
#include "translator/base/user.h"
#include "translator/tools/cycles/page_use.h"
#include "translator/tools/system_calls.h"

enum { ADVICE_POPULATE_WRITE = 23, ADVICE_DISCARD_LOCKED = 24 };

static const struct {
    uint32_t ticks, ticks_per_kib;
} calls[CALL_NUMBERS] = {CORE_CALLS};

static uint64_t break_end;

/* The cost of the thread or the process that the call has started, if it has. */
static uint64_t child_ticks(long number, const uint64_t *a)
{
    uint64_t flags = a[0];

#ifdef SYS_fork
    if (number == SYS_fork || number == SYS_vfork)
        return number == SYS_fork ? TICKS_NEW_PROCESS : TICKS_NEW_THREAD;
#endif
    if (number == CALL_CLONE3)
        user_read(&flags, a[0], sizeof(flags));
    else if (number != SYS_clone)
        return 0;
    return flags & CLONE_VM ? TICKS_NEW_THREAD : TICKS_NEW_PROCESS;
}

static bool is_listed(long number)
{
    return number >= 0 && number < CALL_NUMBERS && calls[number].ticks;
}

/* The C library's fstat() may use a call that takes a path, which then has none to look up. */
static bool is_fstat(const struct system_call *call)
{
    return (call->number == SYS_newfstatat && call->arguments[3] & AT_EMPTY_PATH) ||
           (call->number == SYS_statx && call->arguments[2] & AT_EMPTY_PATH);
}

int64_t kernel_flat_cycles(const struct system_call *call)
{
    if (vdso_would_answer(call))
        return TICKS_VDSO_CALL / TICKS_PER_CYCLE;

    long number = is_fstat(call) ? SYS_fstat : call->number;

    return (is_listed(number) ? calls[number].ticks : TICKS_OTHER_CALL) / TICKS_PER_CYCLE;
}

int64_t kernel_further_cycles(const struct system_call *call)
{
    uint64_t ticks = child_ticks(call->number, call->arguments);

    if (is_listed(call->number))
        ticks += (uint64_t)call->result * calls[call->number].ticks_per_kib / KIB;
    return (int64_t)(ticks / TICKS_PER_CYCLE);
}

static void populate(uint64_t start, uint64_t end, struct costs *costs)
{
    for (uint64_t page = start; page < end; page += PAGE)
        page_use_write(page, costs);
}

static void follow_map(const uint64_t *a, uint64_t start, struct costs *costs)
{
    uint64_t end = start + page_up(a[1]);

    page_use_release(start, end);
    if (!(a[2] & PROT_WRITE) && (a[3] & MAP_TYPE) == MAP_PRIVATE)
        return;
    if ((a[3] & MAP_TYPE) != MAP_PRIVATE)
        page_use_share(start, end);
    else if (a[3] & (MAP_POPULATE | MAP_LOCKED))
        populate(start, end, costs);
}

/* A page given up with MADV_FREE stays until memory is short, so writing it again is no fault. */
static void follow_advice(const uint64_t *a, struct costs *costs)
{
    int advice = (int)a[2];

    if (advice == MADV_DONTNEED || advice == MADV_REMOVE || advice == ADVICE_DISCARD_LOCKED)
        page_use_discard(a[0], a[0] + page_up(a[1]));
    else if (advice == ADVICE_POPULATE_WRITE)
        populate(a[0], a[0] + page_up(a[1]), costs);
}

static void follow_attach(const uint64_t *a, uint64_t start)
{
    struct shmid_ds segment = {0};

    SYSCALL(shmctl, a[0], IPC_STAT, &segment);
    page_use_release(start, start + page_up(segment.shm_segsz));
    page_use_share(start, start + page_up(segment.shm_segsz));
}

static void follow_break(uint64_t end)
{
    uint64_t old_end = __atomic_exchange_n(&break_end, end, __ATOMIC_RELAXED);

    if (end < old_end)
        page_use_release(end, old_end);
}

void kernel_follow_call(const struct system_call *call, struct costs *costs)
{
    const uint64_t *a = call->arguments, result = (uint64_t)call->result;
    long number = call->number;

    if (number == SYS_mmap)
        follow_map(a, result, costs);
    else if (number == SYS_munmap)
        page_use_release(a[0], a[0] + page_up(a[1]));
    else if (number == SYS_mremap)
        page_use_move(a[0], page_up(a[1]), result, page_up(a[2]));
    else if (number == SYS_madvise)
        follow_advice(a, costs);
    else if (number == SYS_shmat)
        follow_attach(a, result);
    else if (number == SYS_brk)
        follow_break(page_up(result));
    else if (result && child_ticks(number, a) == TICKS_NEW_PROCESS)
        costs->kernel_ticks += page_use_held_pages() * TICKS_FORKED_PAGE;
}
