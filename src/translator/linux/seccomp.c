#include "translator/linux/seccomp.h"
#include "translator/linux/vdso.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/turns/turns.h"

enum { PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

#define ANY_ADDRESS UINT64_C(0x560000000000)

/* A call that the engine makes of its own accord, with arguments like its own. */
struct own_call {
    int number;
    uint64_t arguments[4];
};

static const struct own_call vital_calls[] = {
    {SYS_mmap, {ANY_ADDRESS, MIB, PROT_READ | PROT_WRITE | PROT_EXEC, PRIVATE}},
    {SYS_mprotect, {ANY_ADDRESS, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC}},
    {SYS_munmap, {ANY_ADDRESS, PAGE}},
    {SYS_mremap, {ANY_ADDRESS, MIB, 2 * MIB, MREMAP_MAYMOVE}},
    {SYS_madvise, {ANY_ADDRESS, MIB, MADV_HUGEPAGE}},
    {SYS_futex, {ANY_ADDRESS, FUTEX_WAIT_PRIVATE}},
    {SYS_sched_yield, {0}},
    {SYS_rt_sigprocmask, {SIG_SETMASK}},
    {SYS_rt_sigaction, {SIGSEGV}},
    {SYS_rt_sigreturn, {0}},
    {SYS_sigaltstack, {0}},
#ifdef SYS_arch_prctl
    {SYS_arch_prctl, {0}},
#endif
    {SYS_prctl, {PR_GET_NAME}},
    {SYS_gettid, {0}},
    {SYS_getpid, {0}},
    {SYS_tkill, {0}},
    {SYS_openat, {0, 0, O_RDONLY | O_CLOEXEC}},
    {SYS_fstat, {0}},
    {SYS_read, {0}},
    {SYS_close, {0}},
    {SYS_pread64, {0}},
    {SYS_newfstatat, {0}},
    {SYS_readlinkat, {0}},
    {SYS_rt_tgsigqueueinfo, {0}},
};

static const struct own_call file_calls[] = {
    {SYS_openat, {0, 0, O_RDWR | O_NONBLOCK | O_NOCTTY}},
    {SYS_faccessat, {0}},
    {SYS_getpgid, {0}},
    {SYS_fgetxattr, {0}},
    {SYS_fcntl, {0, F_SETFD}},
    {SYS_getrlimit, {0}},
    {SYS_memfd_create, {0}},
    {SYS_pwrite64, {3}},
    {SYS_ftruncate, {3}},
    {SYS_lseek, {0}},
    {SYS_dup3, {0}},
    {SYS_execveat, {0}},
    {SYS_prctl, {PR_SET_MM}},
    {SYS_prctl, {PR_SET_NAME}},
};

/* Without these, threads cannot take turns. */
static const struct own_call turn_calls[] = {
    {SYS_futex, {ANY_ADDRESS, FUTEX_WAIT}},
    {SYS_futex, {ANY_ADDRESS, FUTEX_WAKE}},
    {SYS_clock_nanosleep, {CLOCK_MONOTONIC}},
    {SYS_ppoll, {0}},
    {SYS_fcntl, {0, F_GETFL}},
    {SYS_fstatfs, {0}},
    {SYS_getsockopt, {0}},
    {SYS_sendmsg, {0}},
    {SYS_recvmsg, {0}},
    {SYS_sendto, {0}},
    {SYS_write, {3}},
    {SYS_openat, {0, 0, O_WRONLY | O_NONBLOCK | O_CLOEXEC}},
    {SYS_tgkill, {0}},
    {SYS_getppid, {0}},
    {SYS_getrusage, {0}},
    {SYS_waitid, {0}},
    {CALL_PIDFD_OPEN, {0}},
    {SYS_setitimer, {0}},
    {SYS_getitimer, {0}},
    {SYS_timer_gettime, {0}},
    {SYS_timerfd_gettime, {0}},
};

/* Without these, a turn passes from one thread to the next more slowly. */
static const struct own_call affinity_calls[] = {
    {SYS_getcpu, {ANY_ADDRESS}},
    {SYS_sched_getaffinity, {0}},
    {SYS_sched_setaffinity, {0}},
};

/* Without this, a process that takes no turns cannot keep the clock of those that do. */
static const struct own_call clock_call = {SYS_clock_gettime, {CLOCK_MONOTONIC}};

static bool forbids_files;

static bool is_true(const struct sock_filter *op, uint32_t value)
{
    switch (BPF_OP(op->code)) {
    case BPF_JEQ:
        return value == op->k;
    case BPF_JGT:
        return value > op->k;
    case BPF_JGE:
        return value >= op->k;
    default:
        return value & op->k;
    }
}

/* It knows what libseccomp and most hand-written filters use, and takes all else to forbid. */
static bool allows(const struct sock_fprog *program, const struct seccomp_data *call)
{
    uint32_t value = 0;
    struct sock_filter op;

    for (uint64_t at = 0; at < program->len; at++) {
        if (!user_read(&op, (uint64_t)(program->filter + at), sizeof(op)))
            return false;
        if (op.code == (BPF_RET | BPF_K))
            return op.k == SECCOMP_RET_ALLOW;
        if (op.code == (BPF_LD | BPF_W | BPF_ABS) && op.k <= sizeof(*call) - sizeof(value))
            memcpy(&value, (const char *)call + op.k, sizeof(value));
        else if (op.code == (BPF_ALU | BPF_AND | BPF_K))
            value &= op.k;
        else if (op.code == (BPF_JMP | BPF_JA))
            at += op.k;
        else if (BPF_CLASS(op.code) == BPF_JMP && BPF_SRC(op.code) == BPF_K)
            at += is_true(&op, value) ? op.jt : op.jf;
        else
            return false;
    }
    return false;
}

static bool allows_all(const struct sock_fprog *program, const struct own_call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct seccomp_data call = {.nr = calls[i].number, .arch = arch.audit_arch};

        memcpy(call.args, calls[i].arguments, sizeof(calls[i].arguments));
        if (!allows(program, &call))
            return false;
    }
    return true;
}

/* `address` is that of the program's struct sock_fprog. */
static bool filter_allows_engine(struct thread *t, uint64_t address)
{
    struct sock_fprog program;

    /* The kernel will refuse it. libseccomp finds out what is supported in this way. */
    if (!user_read(&program, address, sizeof(program)))
        return true;
    forbids_files |= !allows_all(&program, file_calls, ARRAY_SIZE(file_calls));
    if (turn_table && !allows_all(&program, affinity_calls, ARRAY_SIZE(affinity_calls)))
        turn_table->forbids_affinity = true;
    if (turn_table && !allows_all(&program, turn_calls, ARRAY_SIZE(turn_calls)))
        turns_set_free(t);
    if (turn_table && !allows_all(&program, &clock_call, 1))
        return false;
    return allows_all(&program, vital_calls, ARRAY_SIZE(vital_calls));
}

bool seccomp_allows_files(void)
{
    return !forbids_files;
}

static long restrict_calls(const struct system_call *call, uint64_t mode)
{
    if (mode == SECCOMP_MODE_STRICT ||
        (mode == SECCOMP_MODE_FILTER && !filter_allows_engine(call->thread, call->arguments[2])))
        return thread_refuse_call(call->thread, SIM_FILTERED);
    return arch_syscall(call->number, call->arguments);
}

long seccomp_call(const struct system_call *call)
{
    const uint64_t *a = call->arguments;

    if (a[0] == SECCOMP_SET_MODE_FILTER)
        return restrict_calls(call, SECCOMP_MODE_FILTER);
    /* With flags, a request for strict mode is only libseccomp looking for an error. */
    if (a[0] == SECCOMP_SET_MODE_STRICT && !a[1])
        return restrict_calls(call, SECCOMP_MODE_STRICT);
    return arch_syscall(call->number, a);
}

long seccomp_prctl(const struct system_call *call)
{
    enum { SET_USER_DISPATCH = 59 }; /* PR_SET_SYSCALL_USER_DISPATCH, of Linux 5.11 */
    const uint64_t *a = call->arguments;

    if (a[0] == SET_USER_DISPATCH && a[1])
        return thread_refuse_call(call->thread, SIM_FILTERED);
    if (a[0] == PR_SET_TSC)
        vdso_stop();
    if (a[0] == PR_SET_SECCOMP)
        return restrict_calls(call, a[1]);
    return arch_syscall(call->number, a);
}
