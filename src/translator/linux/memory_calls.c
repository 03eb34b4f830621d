#include "translator/linux/memory_calls.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "translator/base/memory.h"
#include "translator/cache/pages.h"

enum { ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC, KEEPS_OLD_MAPPING = 4 /* MREMAP_DONTUNMAP */ };
enum { ADVICE_DISCARD_LOCKED = 24, ADVICE_GUARD = 102, MAX_NEW_MAPPINGS = 256 };

static uint64_t break_start, break_end, stack_start, stack_end;
static bool is_break_real;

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
        SYSCALL(mprotect, end - PAGE, PAGE, ACCESS | PROT_GROWSDOWN);
}

static long make(long number, const uint64_t *a)
{
    return system_call(number, (long)a[0], (long)a[1], (long)a[2], (long)a[3], (long)a[4],
                       (long)a[5]);
}

/* With protection keys, code that is only executable could not be read for translating. */
static uint64_t readable(uint64_t protection)
{
    return protection | (protection & PROT_EXEC ? PROT_READ : 0);
}

/*
 * A write to a file shows in its private mappings too. Only a library is trusted to stay as it is.
 */
static bool is_plain_file(int fd)
{
    struct stat status = {0};
    char head[SELFMAG] = "";

    if (SYSCALL(fstat, fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    SYSCALL(pread64, fd, head, sizeof(head), 0);
    return memcmp(head, ELFMAG, SELFMAG) != 0;
}

static long map(uint64_t *a)
{
    uint64_t size = page_up(a[1]), flags = a[3], protection = a[2];

    /* glibc's loader is alone in using this flag. */
    if (!a[0] && flags & MAP_DENYWRITE && !(flags & MAP_FIXED))
        a[0] = mappings_room_for_library(size);
    a[2] = readable(protection);

    long result = make(SYS_mmap, a);
    if (is_error(result))
        return result;

    struct mapping mapping = {(uint64_t)result, (uint64_t)result + size, protection & ACCESS,
                              .is_shared = (flags & MAP_TYPE) != MAP_PRIVATE,
                              .has_file = !(flags & MAP_ANONYMOUS)};
    if (mapping.has_file && (protection & PROT_EXEC || !mapping.is_shared))
        mapping.module = module_of_descriptor((int)a[4], mapping.start - a[5]);
    if (mapping.has_file && !mapping.is_shared && !(flags & MAP_DENYWRITE))
        mapping.is_shared = is_plain_file((int)a[4]);
    pages_map(mapping);
    return result;
}

static long protect(long number, uint64_t *a)
{
    uint64_t start = a[0], end = start + page_up(a[1]), protection = a[2];

    a[2] = readable(protection);
    pages_unguard(start, end);

    long result = make(number, a);
    if (protection & PROT_GROWSDOWN && start >= stack_start && start < stack_end)
        start = stack_start;
    if (result == 0)
        pages_protect(start, end, (int)(protection & ACCESS));
    return result;
}

static long remap(const uint64_t *a)
{
    const struct mapping *old = mapping_at(a[0]);
    struct mapping moved = old ? *old : (struct mapping){0};

    /* Guards split a mapping, and mremap takes only a whole one. */
    pages_unguard(a[0], a[0] + a[1]);

    long result = make(SYS_mremap, a);
    if (is_error(result))
        return result;
    if (a[3] & KEEPS_OLD_MAPPING)
        pages_forget(a[0], a[0] + page_up(a[1]));
    else
        pages_unmap(a[0], a[0] + page_up(a[1]));
    moved.start = (uint64_t)result;
    moved.end = moved.start + page_up(a[2]);
    moved.module = module_moved(moved.module, moved.start - a[0]);
    pages_map(moved);
    return result;
}

static long advise(const uint64_t *a)
{
    int advice = (int)a[2];

    if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
        advice == ADVICE_DISCARD_LOCKED || advice == ADVICE_GUARD) {
        const struct mapping *first = mapping_from(a[0]);

        if (first && first->start < a[0] + a[1]) {
            pages_unguard(a[0], a[0] + a[1]);
            pages_forget(a[0], a[0] + a[1]);
        }
    }
    return 0;
}

static long attach(const uint64_t *a)
{
    long result = make(SYS_shmat, a);
    struct shmid_ds segment = {0};

    if (!is_error(result) && SYSCALL(shmctl, a[0], IPC_STAT, &segment) == 0)
        pages_map((struct mapping){(uint64_t)result, (uint64_t)result + page_up(segment.shm_segsz),
                                   PROT_READ | (a[2] & SHM_RDONLY ? 0 : PROT_WRITE) |
                                       (a[2] & SHM_EXEC ? PROT_EXEC : 0),
                                   .is_shared = true});
    return result;
}

static long move_break(uint64_t address)
{
    uint64_t old = page_up(break_end), new = page_up(address);

    if (is_break_real) {
        break_end = (uint64_t)SYSCALL(brk, address);
        if (page_up(break_end) < old)
            pages_unmap(page_up(break_end), old);
        return (long)break_end;
    }
    if (address < break_start || new < address)
        return (long)break_end;
    if (new < old) {
        SYSCALL(munmap, new, old - new);
        pages_unmap(new, old);
    } else if (new > old) {
        long result =
            SYSCALL(mmap, old, new - old, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

        if (!is_error(result) && (uint64_t)result != old)
            SYSCALL(munmap, result, new - old);
        if ((uint64_t)result != old)
            return (long)break_end;
    }
    return (long)(break_end = address);
}

static long change(long number, uint64_t *a)
{
    long result;

    switch (number) {
    case SYS_mmap:
        return map(a);
    case SYS_munmap:
        result = make(number, a);
        if (result == 0)
            pages_unmap(a[0], a[0] + page_up(a[1]));
        return result;
    case SYS_mremap:
        return remap(a);
    case SYS_madvise:
        return advise(a);
    case SYS_shmat:
        return attach(a);
    case SYS_shmdt: {
        const struct mapping *mapping = mapping_at(a[0]);

        result = make(number, a);
        if (result == 0 && mapping)
            pages_forget(a[0], mapping->end);
        return result;
    }
    case SYS_brk:
        return move_break(a[0]);
    default:
        return protect(number, a);
    }
}

/* Neither the engine's lock nor its list is needed for these, and they can take long. */
static bool is_of_no_interest(long number, const uint64_t *a)
{
    return number == SYS_mmap && !(a[2] & PROT_EXEC) && a[3] & MAP_POPULATE &&
           (a[3] & (MAP_TYPE | MAP_FIXED | MAP_ANONYMOUS)) == (MAP_PRIVATE | MAP_ANONYMOUS);
}

long memory_call(const struct system_call *call)
{
    struct thread *t = call->thread;
    long number = call->number;
    uint64_t a[6];

    memcpy(a, call->arguments, sizeof(a));
    if ((number == SYS_munmap || (number == SYS_mmap && a[3] & MAP_FIXED)) &&
        memory_is_ours(a[0], a[0] + a[1]))
        return thread_refuse_call(t, SIM_NO_MEMORY);
    if (is_of_no_interest(number, a))
        return arch_syscall(number, a);
    lock(&engine_lock);

    bool has_room = mappings_make_room(MAX_NEW_MAPPINGS);
    long result = has_room ? change(number, a) : 0;

    unlock(&engine_lock);
    if (!has_room)
        return thread_refuse_call(t, SIM_NO_MEMORY);
    return number == SYS_madvise ? arch_syscall(number, a) : result;
}
