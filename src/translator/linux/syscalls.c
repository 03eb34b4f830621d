#include "translator/linux/syscalls.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/exec.h"
#include "translator/linux/maps_file.h"
#include "translator/linux/memory_calls.h"
#include "translator/linux/process.h"
#include "translator/linux/random.h"
#include "translator/linux/seccomp.h"
#include "translator/linux/signals.h"
#include "translator/tools/counts.h"
#include "translator/x86/frame.h"

enum { SYSCALL_LENGTH = 2, SHADOW_STACK_REQUESTS = 0x50, SET_USER_DISPATCH = 59 };

/* /proc/PID/mem has been opened, through which even code that is read-only can be written. */
static bool has_memory_file;

void syscalls_set_result(struct thread *t, long result)
{
    t->regs[RAX] = (uint64_t)result;
    t->regs[RCX] = t->pc;
    t->regs[R11] = t->flags;
}

long syscalls_refuse(struct thread *t, enum sim_record_kind why)
{
    t->refusal = why;
    return CALL_NOT_MADE;
}

static void unguard_parts(uint64_t list, uint64_t count)
{
    struct iovec part;

    for (; count-- && user_read(&part, list, sizeof(part)); list += sizeof(part))
        pages_unguard((uint64_t)part.iov_base, (uint64_t)part.iov_base + part.iov_len);
}

/* These calls would stop short at a guarded page, or lose what they had taken. */
static void unguard_buffers(long number, const uint64_t *a)
{
    struct msghdr message;

    if (number == SYS_read || number == SYS_pread64 || number == SYS_recvfrom)
        pages_unguard(a[1], a[1] + a[2]);
    else if (number == SYS_getrandom)
        pages_unguard(a[0], a[0] + a[1]);
    else if (number == SYS_readv || number == SYS_preadv || number == SYS_preadv2 ||
             number == SYS_process_vm_readv)
        unguard_parts(a[1], a[2]);
    else if (number == SYS_recvmsg && user_read(&message, a[1], sizeof(message)))
        unguard_parts((uint64_t)message.msg_iov, message.msg_iovlen);
    else if (number == SYS_wait4 || number == SYS_accept || number == SYS_accept4)
        pages_unguard(a[1], a[1] + (a[1] ? sizeof(struct sockaddr_storage) : 0));
}

/* The kernel cannot write to a guarded page. Any other call that meets one is made again. */
static long pass_on(long number, const uint64_t *a)
{
    if (pages_are_guarded() && number != SYS_futex && number != SYS_clock_gettime) {
        lock(&engine_lock);
        unguard_buffers(number, a);
        unlock(&engine_lock);
    }

    long result = gate_call(number, a);
    if (result != -EFAULT || !pages_are_guarded())
        return result;
    lock(&engine_lock);
    pages_unguard(0, UINT64_MAX);
    unlock(&engine_lock);
    return gate_call(number, a);
}

/* A handler that ends the wait runs under the wait's mask, and returns to the usual one. */
static long wait_with_mask(struct thread *t, long number, const uint64_t *a, uint64_t mask)
{
    if (t->has_signal)
        return CALL_NOT_MADE;
    if (mask && user_read(&t->wait_mask_storage, mask, sizeof(uint64_t)))
        t->wait_mask = &t->wait_mask_storage;

    long result = pass_on(number, a);
    if (result != -EINTR || !t->has_signal)
        t->wait_mask = NULL;
    return result;
}

static long wait_with_packed_mask(struct thread *t, long number, const uint64_t *a)
{
    uint64_t mask = 0;

    if (a[5])
        user_read(&mask, a[5], sizeof(mask));
    return wait_with_mask(t, number, a, mask);
}

/* `index` is the path's place among the arguments; a folder comes just before, unless that is 0. */
static bool names_own_file(const uint64_t *a, int index, char *path)
{
    if (!user_read_text(path, a[index], PATH_SIZE))
        *path = '\0';
    return identity_is_link(index ? (int)a[0] : AT_FDCWD, path);
}

static long read_link(long number, const uint64_t *a, int index)
{
    char path[PATH_SIZE];
    int size = (int)a[index + 2];

    if (size <= 0 || !names_own_file(a, index, path))
        return pass_on(number, a);
    identity_link(path);

    size_t length = MIN(strlen(path), (size_t)size);
    return user_write(a[index + 1], path, length) ? (long)length : -EFAULT;
}

static bool is_memory_file(const char *path)
{
    return text_after(path, "/proc/") && text_equal(base_name(path), "mem");
}

static long follow_path(long number, const uint64_t *a, int index, bool follows_links)
{
    char path[PATH_SIZE];
    uint64_t changed[6];

    memcpy(changed, a, sizeof(changed));
    if (names_own_file(a, index, path) && follows_links) {
        identity_redirect(path);
        changed[index] = (uint64_t)path;
    }

    long result = pass_on(number, changed);
    if (result < 0 || (number != SYS_open && number != SYS_openat && number != CALL_OPENAT2))
        return result;
    if (text_equal(base_name(path), "mem"))
        has_memory_file = true;
    if (text_after(path, "/dev/"))
        random_after_open((int)result);
    maps_file_replace((int)result, path);
    return result;
}

static long write_file(long number, const uint64_t *a)
{
    long result = gate_call(number, a);
    char path[PATH_SIZE];

    if (!has_memory_file || result <= 0)
        return result;
    path_of_descriptor((int)a[0], path);
    if (!is_memory_file(path))
        return result;

    uint64_t start = number == SYS_pwrite64 || number == SYS_pwritev
                         ? a[3]
                         : (uint64_t)(SYSCALL(lseek, a[0], 0, SEEK_CUR) - result);
    lock(&engine_lock);
    pages_unguard(start, start + (uint64_t)result);
    pages_forget(start, start + (uint64_t)result);
    unlock(&engine_lock);
    return result;
}

static long set_architecture(struct thread *t, const uint64_t *a)
{
    if (a[0] == ARCH_SET_GS)
        return syscalls_refuse(t, SIM_USES_GS);
    if (a[0] == ARCH_GET_GS)
        return user_write(a[1], &(uint64_t){0}, sizeof(uint64_t)) ? 0 : -EFAULT;
    /* As a kernel without shadow stacks, or one that cannot trap cpuid, would answer. */
    if (a[0] >> 8 == SHADOW_STACK_REQUESTS || a[0] == ARCH_SET_CPUID)
        return -EINVAL;

    long result = pass_on(SYS_arch_prctl, a);
    if (result == 0 && a[0] == ARCH_SET_FS)
        t->fs_base = a[1];
    return result;
}

static long restrict_calls(struct thread *t, long number, const uint64_t *a)
{
    uint64_t mode = a[1];

    if (number == SYS_seccomp && a[0] <= SECCOMP_SET_MODE_FILTER)
        mode = a[0] == SECCOMP_SET_MODE_FILTER ? SECCOMP_MODE_FILTER : SECCOMP_MODE_STRICT;
    else if (number == SYS_prctl && a[0] == SET_USER_DISPATCH && a[1])
        return syscalls_refuse(t, SIM_FILTERED);
    else if (number == SYS_seccomp || a[0] != PR_SET_SECCOMP)
        return pass_on(number, a);
    /* With flags, a request for strict mode is only libseccomp looking for an error. */
    if ((mode == SECCOMP_MODE_STRICT && (number == SYS_prctl || !a[1])) ||
        (mode == SECCOMP_MODE_FILTER && !filter_allows_engine(a[2])))
        return syscalls_refuse(t, SIM_FILTERED);
    return pass_on(number, a);
}

/*
 * A debugger expects the program's own addresses. LeakSanitizer stops threads that share its
 * memory, and none of them must be holding the engine's lock when it does.
 */
static long trace(struct thread *t, const uint64_t *a)
{
    bool is_ours = false;

    if (a[0] == PTRACE_TRACEME)
        return syscalls_refuse(t, SIM_DEBUGGED);
    if (a[0] != PTRACE_ATTACH)
        return pass_on(SYS_ptrace, a);
    lock(&engine_lock);
    FOR_THREADS (each)
        is_ours |= each->tid == (int)a[1];
    if (is_ours)
        cache_stop_threads();

    long result = SYSCALL(ptrace, a[0], a[1], a[2], a[3]);
    siginfo_t info;
    if (result == 0 && is_ours)
        SYSCALL(waitid, P_PID, a[1], &info, WSTOPPED | WEXITED | WNOWAIT | __WALL);
    unlock(&engine_lock);
    return result;
}

static long read_random(struct thread *t, long number, const uint64_t *a)
{
    long result = pass_on(number, a);

    if (result > 0 && number == SYS_getrandom)
        random_after_getrandom(t, a, (size_t)result);
    else if (result > 0)
        random_after_read(t, number, a, (size_t)result);
    return result;
}

/* The calls that have to do with files, time and chance. */
static long make_plain_call(struct thread *t, long number, const uint64_t *a)
{
    switch (number) {
    case SYS_readlink:
    case SYS_readlinkat:
        return read_link(number, a, number == SYS_readlinkat);
    case SYS_open:
        return follow_path(number, a, 0, !(a[1] & O_NOFOLLOW));
    case SYS_openat:
        return follow_path(number, a, 1, !(a[2] & O_NOFOLLOW));
    case SYS_stat:
    case CALL_OPENAT2:
        return follow_path(number, a, number != SYS_stat, true);
    case SYS_newfstatat:
        return follow_path(number, a, 1, !(a[3] & AT_SYMLINK_NOFOLLOW));
    case SYS_statx:
        return follow_path(number, a, 1, !(a[2] & AT_SYMLINK_NOFOLLOW));
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
        return write_file(number, a);
    case SYS_getrandom:
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
        return read_random(t, number, a);
    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
        journal_note(SIM_USED_CLOCK);
        return pass_on(number, a);
    /* The kernel would look for a restartable sequence at addresses that never run. */
    case SYS_rseq:
    case CALL_MAP_SHADOW_STACK:
        return -ENOSYS;
    default:
        return pass_on(number, a);
    }
}

static long make_call(struct thread *t, long number, const uint64_t *a)
{
    switch (number) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_mremap:
    case SYS_madvise:
    case SYS_shmat:
    case SYS_shmdt:
    case SYS_brk:
        return memory_call(t, number, a);
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case CALL_CLONE3:
        return process_clone(t, number, a);
    case SYS_exit:
    case SYS_exit_group:
        return process_exit(t, number, (long)a[0]);
    case SYS_execve:
    case SYS_execveat:
        return exec_call(t, number, a);
    case SYS_rt_sigaction:
        return signals_sigaction(t, a);
    case SYS_rt_sigprocmask:
        return signals_sigprocmask(t, a);
    case SYS_rt_sigreturn:
        return frame_return(t);
    case SYS_sigaltstack:
        return frame_sigaltstack(t, a);
    case SYS_rt_sigsuspend:
        return wait_with_mask(t, number, a, a[0]);
    case SYS_ppoll:
        return wait_with_mask(t, number, a, a[3]);
    case SYS_epoll_pwait:
    case CALL_EPOLL_PWAIT2:
        return wait_with_mask(t, number, a, a[4]);
    case SYS_pselect6:
    case SYS_io_pgetevents:
        return wait_with_packed_mask(t, number, a);
    case SYS_arch_prctl:
        return set_architecture(t, a);
    case SYS_prctl:
    case SYS_seccomp:
        return restrict_calls(t, number, a);
    case SYS_ptrace:
        return trace(t, a);
    default:
        return journal_file_is_at_risk(t->process, number)
                   ? journal_file_call(t->process, number, a)
                   : make_plain_call(t, number, a);
    }
}

void syscalls_emulate(struct thread *t, const struct step *step)
{
    const uint64_t *r = t->regs, number = r[RAX];
    const uint64_t arguments[6] = {r[RDI], r[RSI], r[RDX], r[R10], r[R8], r[R9]};
    long result = t->has_signal ? CALL_NOT_MADE : make_call(t, (int)number, arguments);

    if (result == CALL_NOT_MADE) {
        t->pc = step->pc;
        lock(&engine_lock);
        count_step(t, step, -1);
        unlock(&engine_lock);
    } else if (result == CALL_TO_RESTART) {
        syscalls_set_result(t, (long)number);
        t->pc -= SYSCALL_LENGTH;
    } else {
        syscalls_set_result(t, result);
    }
}
