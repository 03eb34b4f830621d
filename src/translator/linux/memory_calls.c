#include "translator/linux/memory_calls.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/capacity.h"
#include "translator/cache/pages.h"
#include "translator/linux/memory_locks.h"
#include "translator/linux/vdso.h"

enum { ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC, KEEPS_OLD_MAPPING = 4 /* MREMAP_DONTUNMAP */ };
enum { MAP_AT_FREE_ADDRESS = 0x100000 /* MAP_FIXED_NOREPLACE */ };
enum {
    ADVICE_POPULATE_WRITE = 23,
    ADVICE_DISCARD_LOCKED = 24,
    ADVICE_GUARD = 102,
    MAX_NEW_MAPPINGS = 256
};

static uint64_t break_start, break_end, stack_start, stack_end;
static bool is_break_real;

/* These need engine_lock. */
static unsigned unmapping_count;                    /* of threads that have an `unmapping` */
static struct span not_inherited = {UINT64_MAX, 0}; /* holds all that a child of fork may lack */
static struct table segment_sizes;                  /* by 1 more than the address from shmat */

void memory_start_break(uint64_t address)
{
    is_break_real = (uint64_t)SYSCALL(brk, 0) == address;
    break_start = break_end = address;
}

/* Code on the stack is never guarded, as if it were shared: the stack is written all the time. */
void memory_set_stack(uint64_t start, uint64_t end, bool is_executable)
{
    stack_start = start;
    stack_end = end;
    pages_map((struct mapping){start, end, PROT_READ | PROT_WRITE | (is_executable ? PROT_EXEC : 0),
                               .is_shared = true});
    if (is_executable)
        SYSCALL(mprotect, end - KERNEL_PAGE, KERNEL_PAGE, ACCESS | PROT_GROWSDOWN);
}

/* With protection keys, code that is only executable could not be read for translating. */
static uint64_t readable(uint64_t protection)
{
    return protection | (protection & PROT_EXEC ? PROT_READ : 0);
}

/* A write to a file shows in its private mappings. Only a library is trusted not to change. */
static bool is_plain_file(int fd)
{
    struct stat status = {0};
    Elf64_Ehdr header = {0};

    if (SYSCALL(fstat, fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    SYSCALL(pread64, fd, &header, sizeof(header), 0);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type == ET_REL;
}

static bool overlaps(struct span a, struct span b)
{
    return a.start < b.end && a.end > b.start;
}

static struct span span_of(uint64_t start, uint64_t size)
{
    return (struct span){start, start + MIN(page_up(size), UINT64_MAX - start)};
}

enum intent {
    INTENT_CHANGE,  /* the call changes what is mapped in the range, or would like to map it */
    INTENT_UNMAP,   /* it may leave the range free for other threads to map */
    INTENT_REPLACE, /* it maps the range, whatever is there */
};

/* Comes before each call. Returns false if the engine cannot let the call be made. */
static bool prepare(struct thread *t, struct span range, enum intent intent)
{
    if (intent != INTENT_CHANGE && memory_is_fixed(range.start, range.end))
        return false;
    pages_open_for_kernel(t, range.start, range.end);
    vdso_give_way(range.start, range.end);
    lock(&engine_lock);
    cache_give_way(range.start, range.end, intent == INTENT_REPLACE);

    bool has_room = mappings_make_room(MAX_NEW_MAPPINGS);
    if (has_room && intent == INTENT_UNMAP) {
        t->os.unmapping = range;
        unmapping_count++;
    }
    unlock(&engine_lock);
    return has_room;
}

/* Needs engine_lock. It does nothing if another thread has done it. */
static void finish_unmapping(struct thread *t, bool has_unmapped)
{
    if (!t->os.unmapping.end)
        return;
    if (has_unmapped)
        pages_unmap(t->os.unmapping.start, t->os.unmapping.end);
    t->os.unmapping = (struct span){0};
    unmapping_count--;
}

/*
 * Needs engine_lock. The kernel may have given out addresses that another thread has just freed,
 * and has yet to take off the list. That is then done here, so that it cannot undo this.
 */
static void list(struct mapping mapping)
{
    if (unmapping_count)
        FOR_THREADS (each)
            if (overlaps(each->os.unmapping, (struct span){mapping.start, mapping.end}))
                finish_unmapping(each, true);
    pages_map(mapping);
}

/* Returns the address to hint at. A hint is all that the engine may overrule. */
static uint64_t choose_hint(uint64_t hint, uint64_t size, uint64_t flags)
{
    if (memory_is_set_aside(hint, span_of(hint, size).end))
        return 0;
    /* glibc's loader is alone in using this flag. */
    if (hint || !(flags & MAP_DENYWRITE))
        return hint;
    lock(&engine_lock);
    hint = mappings_room_for_library(page_up(size));
    unlock(&engine_lock);
    return hint;
}

long memory_mmap(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    uint64_t protection = a[2], flags = a[3], wanted = a[0];
    bool is_exact = flags & (MAP_FIXED | MAP_AT_FREE_ADDRESS);
    uint64_t address = is_exact ? wanted : choose_hint(wanted, a[1], flags);

    if (flags & MAP_AT_FREE_ADDRESS && memory_is_fixed(wanted, span_of(wanted, a[1]).end))
        return -EEXIST;
    if (!prepare(call->thread, span_of(wanted, wanted || is_exact ? a[1] : 0),
                 is_exact ? INTENT_REPLACE : INTENT_CHANGE))
        return thread_refuse_call(call->thread, SIM_NO_MEMORY);

    long result = arch_syscall(
        SYS_mmap, (uint64_t[6]){address, a[1], readable(protection), flags, a[4], a[5]});
    if (is_error(result))
        return result;

    struct mapping mapping = {(uint64_t)result, (uint64_t)result + page_up(a[1]),
                              protection & ACCESS, .is_shared = (flags & MAP_TYPE) != MAP_PRIVATE,
                              .has_file = !(flags & MAP_ANONYMOUS)};

    if (!memory_lock_new(mapping.start, mapping.end)) {
        SYSCALL(munmap, result, a[1]);
        mapping = (struct mapping){mapping.start, mapping.end};
        result = -EAGAIN;
    }
    if (mapping.has_file && !mapping.is_shared && !(flags & MAP_DENYWRITE))
        mapping.is_shared = is_plain_file((int)a[4]);
    lock(&engine_lock);
    /* A library's pages may become executable later. Other files can be many thousands. */
    if (mapping.has_file && (protection & PROT_EXEC || !mapping.is_shared))
        mapping.module = module_of_descriptor((int)a[4], mapping.start - a[5]);
    list(mapping);
    unlock(&engine_lock);
    return result;
}

static long unmap(const struct system_call *call, struct span range)
{
    if (range.start >= range.end)
        return arch_syscall(call->number, call->arguments);
    if (!prepare(call->thread, range, INTENT_UNMAP))
        return thread_refuse_call(call->thread, SIM_NO_MEMORY);

    long result = arch_syscall(call->number, call->arguments);
    lock(&engine_lock);
    finish_unmapping(call->thread, result == 0);
    unlock(&engine_lock);
    return result;
}

long memory_munmap(const struct system_call *call)
{
    return unmap(call, span_of(call->arguments[0], call->arguments[1]));
}

/*
 * mprotect works upwards, and keeps what it has done when it meets a hole or a mapping that it may
 * not change. This finds that place by making the call again on shorter ranges.
 */
static uint64_t end_of_change(long number, const uint64_t *a)
{
    uint64_t done = 0, failed = page_up(a[1]) / KERNEL_PAGE;

    while (done + 1 < failed) {
        uint64_t pages = done + (failed - done) / 2;

        if (system_call(number, (long)a[0], (long)(pages * KERNEL_PAGE), (long)a[2], (long)a[3], 0,
                        0))
            failed = pages;
        else
            done = pages;
    }
    return a[0] + done * KERNEL_PAGE;
}

long memory_mprotect(const struct system_call *call)
{
    const uint64_t *given = call->arguments;
    const uint64_t a[6] = {given[0], given[1], readable(given[2]), given[3]};
    struct span range = span_of(a[0], a[1]);

    if (!prepare(call->thread, range, INTENT_CHANGE))
        return thread_refuse_call(call->thread, SIM_NO_MEMORY);

    long result = arch_syscall(call->number, a);
    if (result == -ENOMEM || result == -EACCES || result == -EPERM)
        range.end = end_of_change(call->number, a);
    else if (result != 0)
        return result;
    if (result == 0 && a[2] & PROT_GROWSDOWN && a[0] >= stack_start && a[0] < stack_end)
        range.start = stack_start;
    lock(&engine_lock);
    pages_protect(range.start, range.end, (int)(given[2] & ACCESS));
    unlock(&engine_lock);
    return result;
}

static void widen(struct span *span, struct span more)
{
    *span = (struct span){MIN(span->start, more.start), MAX(span->end, more.end)};
}

long memory_mremap(const struct system_call *call)
{
    struct thread *t = call->thread;
    const uint64_t *a = call->arguments;
    struct span old = span_of(a[0], a[1]);
    bool frees_old = !(a[3] & KEEPS_OLD_MAPPING) && old.start < old.end;

    lock(&engine_lock);

    const struct mapping *listed = mapping_at(a[0]);
    struct mapping moved = listed ? *listed : (struct mapping){0};

    unlock(&engine_lock);
    if ((a[3] & MREMAP_FIXED && !prepare(t, span_of(a[4], a[2]), INTENT_REPLACE)) ||
        !prepare(t, old, frees_old ? INTENT_UNMAP : INTENT_CHANGE))
        return thread_refuse_call(t, SIM_NO_MEMORY);

    long result = arch_syscall(SYS_mremap, a);

    lock(&engine_lock);
    finish_unmapping(t, !is_error(result));
    if (!is_error(result)) {
        if (!frees_old)
            pages_forget(old.start, old.end);
        moved.start = (uint64_t)result;
        moved.end = moved.start + page_up(a[2]);
        moved.module = module_moved(moved.module, moved.start - a[0]);
        list(moved);
        if (overlaps(old, not_inherited))
            widen(&not_inherited, (struct span){moved.start, moved.end});
    }
    unlock(&engine_lock);
    return result;
}

static bool discards_contents(int advice)
{
    return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
           advice == ADVICE_DISCARD_LOCKED || advice == ADVICE_GUARD;
}

static void before_advice(struct thread *t, struct span range, int advice)
{
    if (discards_contents(advice) || advice == ADVICE_POPULATE_WRITE)
        pages_open_for_kernel(t, range.start, range.end);
    lock(&engine_lock);
    cache_give_way(range.start, range.end, false);
    if (advice == MADV_DONTFORK || advice == MADV_WIPEONFORK)
        widen(&not_inherited, range);

    const struct mapping *first = mapping_from(range.start);
    if (discards_contents(advice) && first && first->start < range.end)
        pages_forget(range.start, range.end);
    unlock(&engine_lock);
}

long memory_madvise(const struct system_call *call)
{
    const uint64_t *a = call->arguments;

    before_advice(call->thread, span_of(a[0], a[1]), (int)a[2]);
    return arch_syscall(call->number, a);
}

/* Since Linux 6.13 a process can give itself any advice in this way. */
long memory_process_madvise(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    int advice = (int)a[3];
    struct iovec part;

    for (uint64_t i = 0; i < MIN(a[2], UIO_MAXIOV); i++)
        if (user_read(&part, a[1] + i * sizeof(part), sizeof(part)))
            before_advice(call->thread, span_of((uint64_t)part.iov_base, part.iov_len), advice);
    return arch_syscall(call->number, a);
}

void memory_after_fork(void)
{
    if (not_inherited.start >= not_inherited.end)
        return;
    pages_unguard(not_inherited.start, not_inherited.end);
    pages_forget(not_inherited.start, not_inherited.end);
}

long memory_shmat(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    struct shmid_ds segment = {0};

    SYSCALL(shmctl, a[0], IPC_STAT, &segment);
    if (!prepare(call->thread, span_of(page_down(a[1]), a[1] ? segment.shm_segsz : 0),
                 INTENT_REPLACE))
        return thread_refuse_call(call->thread, SIM_NO_MEMORY);

    long result = arch_syscall(SYS_shmat, a);
    if (is_error(result))
        return result;

    struct span range = span_of((uint64_t)result, segment.shm_segsz);
    uint8_t protection =
        PROT_READ | (a[2] & SHM_RDONLY ? 0 : PROT_WRITE) | (a[2] & SHM_EXEC ? PROT_EXEC : 0);

    lock(&engine_lock);
    *table_at(&segment_sizes, range.start + 1) = segment.shm_segsz;
    list((struct mapping){range.start, range.end, protection, .is_shared = true});
    unlock(&engine_lock);
    return result;
}

long memory_shmdt(const struct system_call *call)
{
    lock(&engine_lock);

    uint64_t size = table_get(&segment_sizes, call->arguments[0] + 1);
    unlock(&engine_lock);
    return unmap(call, span_of(call->arguments[0], size));
}

/* For a kernel that could not be told where the program's break is. Returns the new break. */
static uint64_t imitate_brk(uint64_t address)
{
    uint64_t old = page_up(break_end), new = page_up(address);

    if (address < break_start || new < address)
        return break_end;
    if (new < old)
        SYSCALL(munmap, new, old - new);
    if (new <= old)
        return address;

    long result =
        SYSCALL(mmap, old, new - old, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if ((uint64_t)result == old)
        return address;
    if (!is_error(result))
        SYSCALL(munmap, result, new - old);
    return break_end;
}

static uint64_t move_break(uint64_t address)
{
    return is_break_real ? (uint64_t)SYSCALL(brk, address) : imitate_brk(address);
}

/* A program's threads take turns at this themselves, as the break is one for all of them. */
long memory_brk(const struct system_call *call)
{
    uint64_t before = break_end;

    break_end = move_break(call->arguments[0]);
    if (!memory_lock_new(page_up(before), page_up(break_end)))
        break_end = move_break(before);
    if (page_up(break_end) < page_up(before)) {
        lock(&engine_lock);
        pages_unmap(page_up(break_end), page_up(before));
        unlock(&engine_lock);
    }
    return (long)break_end;
}

/* Under a limit far below what it has mapped, the engine could not even write its records. */
long memory_set_limit(const struct system_call *call)
{
    bool has_pid = call->number == SYS_prlimit64;
    int pid = has_pid ? (int)call->arguments[0] : 0;
    struct rlimit limit;

    if ((!pid || pid == call->thread->process->pid) && (int)call->arguments[has_pid] == RLIMIT_AS &&
        call->arguments[has_pid + 1] &&
        user_read(&limit, call->arguments[has_pid + 1], sizeof(limit)) &&
        limit.rlim_cur < LEAST_ADDRESS_SPACE)
        return thread_refuse_call(call->thread, SIM_NO_MEMORY);
    return arch_syscall(call->number, call->arguments);
}
