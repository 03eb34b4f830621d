#include "translator/linux/syscall_table.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <time.h>

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/cpu_count.h"
#include "translator/linux/delivery.h"
#include "translator/linux/exec.h"
#include "translator/linux/file_calls.h"
#include "translator/linux/journal_file.h"
#include "translator/linux/memory_calls.h"
#include "translator/linux/memory_locks.h"
#include "translator/linux/native.h"
#include "translator/linux/process.h"
#include "translator/linux/random.h"
#include "translator/linux/seccomp.h"
#include "translator/linux/signals.h"
#include "translator/linux/vdso.h"
#include "translator/linux/vfork.h"
#include "translator/linux/waits.h"

enum { BLOCKS = CALL_MAY_BLOCK, ANYWHERE = CALL_WRITES_ANYWHERE };

/* The sizes of structs that older headers lack, or the largest of several. */
enum { STATX_BYTES = 256, RING_PARAMETERS_BYTES = 120, TERMINAL_BYTES = 256, IPC_BYTES = 128 };

/* A buffer is given by the number of the argument that points to it, and of the one that counts. */
/* clang-format off */
#define OBJECT(at, type) {OUTPUT_OBJECT, .address = (at), .size = sizeof(type)}
#define PERHAPS(at, type) {OUTPUT_OBJECT, true, .address = (at), .size = sizeof(type)}
#define ARRAY(at, n, type) {OUTPUT_ARRAY, .address = (at), .count = (n), .size = sizeof(type)}
#define FILLED(at, n, type) {OUTPUT_FILLED, .address = (at), .count = (n), .size = sizeof(type)}
#define BYTES(at, n) FILLED(at, n, char)
#define BITS(at, n) {OUTPUT_PACKED, .address = (at), .count = (n), .size = 8}
#define PAGES(at, n) {OUTPUT_PACKED, .address = (at), .count = (n), .size = PAGE}
#define MEASURED(at, n) {OUTPUT_MEASURED, .address = (at), .count = (n)}
#define VECTOR(at, n) {OUTPUT_VECTOR, .address = (at), .count = (n)}
#define PERHAPS_VECTOR(at, n) {OUTPUT_VECTOR, true, .address = (at), .count = (n)}
/* clang-format on */

static long pass_on(const struct system_call *call)
{
    return arch_syscall(call->number, call->arguments);
}

/*
 * The kernel would look for a restartable sequence at addresses that never run, and a shadow stack
 * would not match translated code. Programs do without both on an older kernel.
 */
static long as_if_absent(const struct system_call *call)
{
    (void)call;
    return -ENOSYS;
}

/* The requests of terminals write one small struct. Those of other drivers can write anywhere. */
static long control_device(const struct system_call *call)
{
    if ((uint8_t)(call->arguments[1] >> 8) != 'T')
        pages_open_for_kernel(call->thread, 0, UINT64_MAX);
    return pass_on(call);
}

/* The engine could never lift its guard from a page that is sealed. */
static long seal(const struct system_call *call)
{
    pages_open_for_kernel(call->thread, call->arguments[0],
                          call->arguments[0] + call->arguments[1]);
    return pass_on(call);
}

/* After these the kernel can write to the program's memory at any time. */
static long write_later(const struct system_call *call)
{
    pages_stop_guarding();
    return pass_on(call);
}

static long set_up_ring(const struct system_call *call)
{
    enum { HAS_POLLING_THREAD = 1 << 1 }; /* IORING_SETUP_SQPOLL */
    uint32_t parameters[3] = {0};

    /* Without such a thread, the kernel does nothing until io_uring_enter. */
    user_read(parameters, call->arguments[1], sizeof(parameters));
    return parameters[2] & HAS_POLLING_THREAD ? write_later(call) : pass_on(call);
}

#ifdef SYS_arch_prctl
static long ask_cpu(const struct system_call *call)
{
    return arch_own_syscall(call->thread, call->number, call->arguments);
}
#endif

static const struct call_type types[CALL_NUMBERS] = {
    [SYS_read] = {files_read, BLOCKS, {BYTES(1, 2)}},
    [SYS_write] = {files_write, BLOCKS},
    [SYS_close] = {journal_file_close, BLOCKS},
    [SYS_fstat] = {pass_on, 0, {OBJECT(1, struct stat)}},
    [SYS_lseek] = {pass_on},
    [SYS_mmap] = {memory_mmap, BLOCKS},
    [SYS_mprotect] = {memory_mprotect, BLOCKS},
    [SYS_munmap] = {memory_munmap, BLOCKS},
    [SYS_brk] = {memory_brk, BLOCKS},
    [SYS_rt_sigaction] = {signals_sigaction, 0, {OBJECT(2, struct action)}},
    [SYS_rt_sigprocmask] = {signals_sigprocmask, 0, {OBJECT(2, uint64_t)}},
    [SYS_rt_sigreturn] = {delivery_sigreturn, CALL_MAY_NOT_RETURN},
    [SYS_ioctl] = {control_device, BLOCKS, {PERHAPS(2, char[TERMINAL_BYTES])}},
    [SYS_pread64] = {files_read_at, BLOCKS, {BYTES(1, 2)}},
    [SYS_pwrite64] = {files_write_at, BLOCKS},
    [SYS_readv] = {files_read, BLOCKS, {VECTOR(1, 2)}},
    [SYS_writev] = {files_write, BLOCKS},
    [SYS_sched_yield] = {pass_on, BLOCKS},
    [SYS_mremap] = {memory_mremap, BLOCKS},
    [SYS_msync] = {pass_on, BLOCKS},
    [SYS_mincore] = {pass_on, 0, {PAGES(2, 1)}},
    [SYS_madvise] = {memory_madvise, BLOCKS},
    [SYS_shmget] = {pass_on},
    [SYS_shmat] = {memory_shmat, BLOCKS},
    [SYS_shmctl] = {pass_on, 0, {PERHAPS(2, char[IPC_BYTES])}},
    [SYS_dup] = {pass_on},
    [SYS_nanosleep] = {waits_sleep, BLOCKS, {OBJECT(1, struct timespec)}},
    [SYS_getitimer] = {pass_on, 0, {OBJECT(1, struct itimerval)}},
    [SYS_setitimer] = {pass_on, 0, {OBJECT(2, struct itimerval)}},
    [SYS_getpid] = {pass_on},
    [SYS_sendfile] = {pass_on, BLOCKS, {OBJECT(2, off_t)}},
    [SYS_socket] = {pass_on},
    [SYS_connect] = {pass_on, BLOCKS},
    [SYS_accept] = {pass_on, BLOCKS, {MEASURED(1, 2)}},
    [SYS_sendto] = {pass_on, BLOCKS},
    [SYS_recvfrom] = {pass_on, BLOCKS, {BYTES(1, 2), MEASURED(4, 5)}},
    [SYS_sendmsg] = {pass_on, BLOCKS},
    [SYS_recvmsg] = {pass_on, BLOCKS, {{OUTPUT_MESSAGE, .address = 1}}},
    [SYS_shutdown] = {pass_on},
    [SYS_bind] = {pass_on},
    [SYS_listen] = {pass_on},
    [SYS_getsockname] = {pass_on, 0, {MEASURED(1, 2)}},
    [SYS_getpeername] = {pass_on, 0, {MEASURED(1, 2)}},
    [SYS_socketpair] = {pass_on, 0, {OBJECT(3, int[2])}},
    [SYS_setsockopt] = {pass_on},
    [SYS_getsockopt] = {pass_on, 0, {MEASURED(3, 4)}},
    [SYS_clone] = {process_clone, BLOCKS, {PERHAPS(2, int), PERHAPS(3, int), PERHAPS(4, int)}},
    [SYS_execve] = {exec_call, CALL_MAY_NOT_RETURN},
    [SYS_exit] = {process_exit, CALL_MAY_NOT_RETURN},
    [SYS_wait4] = {pass_on, BLOCKS, {OBJECT(1, int), OBJECT(3, struct rusage)}},
    [SYS_kill] = {pass_on},
    [SYS_uname] = {pass_on, 0, {OBJECT(0, struct utsname)}},
    [SYS_semget] = {pass_on},
    [SYS_semop] = {pass_on, BLOCKS},
    [SYS_semctl] = {pass_on, ANYWHERE},
    [SYS_shmdt] = {memory_shmdt, BLOCKS},
    [SYS_msgget] = {pass_on},
    [SYS_msgsnd] = {pass_on, BLOCKS},
    [SYS_msgrcv] = {pass_on, BLOCKS | ANYWHERE},
    [SYS_msgctl] = {pass_on, 0, {PERHAPS(2, char[IPC_BYTES])}},
    [SYS_fcntl] = {pass_on, BLOCKS, {PERHAPS(2, struct flock)}},
    [SYS_flock] = {pass_on, BLOCKS},
    [SYS_fsync] = {pass_on, BLOCKS},
    [SYS_fdatasync] = {pass_on, BLOCKS},
    [SYS_truncate] = {files_truncate, BLOCKS},
    [SYS_ftruncate] = {pass_on, BLOCKS},
    [SYS_getcwd] = {pass_on, 0, {BYTES(0, 1)}},
    [SYS_chdir] = {pass_on},
    [SYS_fchdir] = {pass_on},
    [SYS_fchmod] = {pass_on},
    [SYS_fchown] = {pass_on},
    [SYS_umask] = {pass_on},
    [SYS_gettimeofday] = {vdso_gettimeofday,
                          CALL_READS_CLOCK | CALL_IN_VDSO,
                          {OBJECT(0, struct timeval), OBJECT(1, int[2])}},
    [SYS_getrlimit] = {pass_on, 0, {OBJECT(1, struct rlimit)}},
    [SYS_getrusage] = {pass_on, 0, {OBJECT(1, struct rusage)}},
    [SYS_sysinfo] = {pass_on, 0, {OBJECT(0, struct sysinfo)}},
    [SYS_times] = {pass_on, 0, {OBJECT(0, struct tms)}},
    [SYS_ptrace] = {native_ptrace, ANYWHERE},
    [SYS_getuid] = {pass_on},
    [SYS_syslog] = {pass_on, BLOCKS, {BYTES(1, 2)}},
    [SYS_getgid] = {pass_on},
    [SYS_setuid] = {journal_file_change_access},
    [SYS_setgid] = {journal_file_change_access},
    [SYS_geteuid] = {pass_on},
    [SYS_getegid] = {pass_on},
    [SYS_setpgid] = {pass_on},
    [SYS_getppid] = {pass_on},
    [SYS_setsid] = {pass_on},
    [SYS_setreuid] = {journal_file_change_access},
    [SYS_setregid] = {journal_file_change_access},
    [SYS_getgroups] = {pass_on, 0, {FILLED(1, 0, gid_t)}},
    [SYS_setgroups] = {pass_on},
    [SYS_setresuid] = {journal_file_change_access},
    [SYS_getresuid] = {pass_on, 0, {OBJECT(0, int), OBJECT(1, int), OBJECT(2, int)}},
    [SYS_setresgid] = {journal_file_change_access},
    [SYS_getresgid] = {pass_on, 0, {OBJECT(0, int), OBJECT(1, int), OBJECT(2, int)}},
    [SYS_getpgid] = {pass_on},
    [SYS_setfsuid] = {journal_file_change_access},
    [SYS_setfsgid] = {journal_file_change_access},
    [SYS_getsid] = {pass_on},
    [SYS_capget] = {pass_on, 0, {PERHAPS(0, int), OBJECT(1, int[6])}},
    [SYS_capset] = {journal_file_change_access, 0, {PERHAPS(0, int)}},
    [SYS_rt_sigpending] = {pass_on, 0, {OBJECT(0, uint64_t)}},
    [SYS_rt_sigtimedwait] = {waits_sleep, BLOCKS, {OBJECT(1, siginfo_t)}},
    [SYS_rt_sigqueueinfo] = {pass_on},
    [SYS_rt_sigsuspend] = {waits_sigsuspend, BLOCKS},
    [SYS_sigaltstack] = {delivery_sigaltstack, 0, {OBJECT(1, stack_t)}},
    [SYS_personality] = {pass_on},
    [SYS_statfs] = {pass_on, 0, {OBJECT(1, struct statfs)}},
    [SYS_fstatfs] = {pass_on, 0, {OBJECT(1, struct statfs)}},
    [SYS_getpriority] = {pass_on},
    [SYS_setpriority] = {pass_on},
    [SYS_sched_setparam] = {pass_on},
    [SYS_sched_getparam] = {pass_on, 0, {OBJECT(1, int)}},
    [SYS_sched_setscheduler] = {pass_on},
    [SYS_sched_getscheduler] = {pass_on},
    [SYS_sched_get_priority_max] = {pass_on},
    [SYS_sched_get_priority_min] = {pass_on},
    [SYS_sched_rr_get_interval] = {pass_on, 0, {OBJECT(1, struct timespec)}},
    [SYS_mlock] = {pass_on, BLOCKS},
    [SYS_munlock] = {pass_on},
    [SYS_mlockall] = {memory_mlockall, BLOCKS},
    [SYS_munlockall] = {memory_munlockall},
    [SYS_vhangup] = {pass_on},
    [SYS_pivot_root] = {journal_file_change_access},
    [SYS_prctl] = {seccomp_prctl, 0, {PERHAPS(1, char[PAGE]), PERHAPS(2, long), PERHAPS(4, long)}},
    [SYS_adjtimex] = {pass_on, 0, {OBJECT(0, struct timex)}},
    [SYS_setrlimit] = {memory_set_limit},
    [SYS_chroot] = {journal_file_change_access},
    [SYS_sync] = {pass_on, BLOCKS},
    [SYS_acct] = {pass_on},
    [SYS_settimeofday] = {pass_on},
    [SYS_mount] = {journal_file_change_access},
    [SYS_umount2] = {journal_file_change_access},
    [SYS_swapon] = {pass_on},
    [SYS_swapoff] = {pass_on},
    [SYS_reboot] = {pass_on},
    [SYS_sethostname] = {pass_on},
    [SYS_setdomainname] = {pass_on},
    [SYS_init_module] = {pass_on},
    [SYS_delete_module] = {pass_on},
    [SYS_quotactl] = {pass_on, ANYWHERE},
    [SYS_nfsservctl] = {pass_on},
    [SYS_gettid] = {pass_on},
    [SYS_readahead] = {pass_on, BLOCKS},
    [SYS_setxattr] = {pass_on},
    [SYS_lsetxattr] = {pass_on},
    [SYS_fsetxattr] = {pass_on},
    [SYS_getxattr] = {pass_on, 0, {BYTES(2, 3)}},
    [SYS_lgetxattr] = {pass_on, 0, {BYTES(2, 3)}},
    [SYS_fgetxattr] = {pass_on, 0, {BYTES(2, 3)}},
    [SYS_listxattr] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS_llistxattr] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS_flistxattr] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS_removexattr] = {pass_on},
    [SYS_lremovexattr] = {pass_on},
    [SYS_fremovexattr] = {pass_on},
    [SYS_tkill] = {pass_on},
    [SYS_futex] = {pass_on, BLOCKS, {PERHAPS(0, int), PERHAPS(4, int)}},
    [SYS_sched_setaffinity] = {cpu_count_setaffinity},
    [SYS_sched_getaffinity] = {cpu_count_getaffinity, 0, {BYTES(2, 1)}},
    [SYS_io_setup] = {pass_on, 0, {OBJECT(1, long)}},
    [SYS_io_destroy] = {pass_on, BLOCKS},
    [SYS_io_getevents] = {waits_sleep, BLOCKS, {FILLED(3, 2, struct io_event)}},
    [SYS_io_submit] = {write_later, BLOCKS},
    [SYS_io_cancel] = {pass_on, ANYWHERE},
    [SYS_lookup_dcookie] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS_remap_file_pages] = {pass_on},
    [SYS_getdents64] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS_set_tid_address] = {vfork_set_tid_address},
    [SYS_restart_syscall] = {pass_on, BLOCKS | ANYWHERE},
    [SYS_semtimedop] = {waits_sleep, BLOCKS},
    [SYS_fadvise64] = {pass_on},
    [SYS_timer_create] = {pass_on, 0, {OBJECT(2, int)}},
    [SYS_timer_settime] = {pass_on, 0, {OBJECT(3, struct itimerspec)}},
    [SYS_timer_gettime] = {pass_on, 0, {OBJECT(1, struct itimerspec)}},
    [SYS_timer_getoverrun] = {pass_on},
    [SYS_timer_delete] = {pass_on},
    [SYS_clock_settime] = {pass_on},
    [SYS_clock_gettime] = {vdso_clock_gettime,
                           CALL_READS_CLOCK | CALL_IN_VDSO,
                           {OBJECT(1, struct timespec)}},
    [SYS_clock_getres] = {pass_on, CALL_IN_VDSO, {OBJECT(1, struct timespec)}},
    [SYS_clock_nanosleep] = {waits_sleep, BLOCKS, {OBJECT(3, struct timespec)}},
    [SYS_exit_group] = {process_exit, CALL_MAY_NOT_RETURN},
    [SYS_epoll_ctl] = {pass_on},
    [SYS_tgkill] = {pass_on},
    [SYS_mbind] = {pass_on},
    [SYS_set_mempolicy] = {pass_on},
    [SYS_get_mempolicy] = {pass_on, 0, {OBJECT(0, int), BITS(1, 2)}},
    [SYS_mq_open] = {pass_on},
    [SYS_mq_unlink] = {pass_on},
    [SYS_mq_timedsend] = {pass_on, BLOCKS},
    [SYS_mq_timedreceive] = {pass_on, BLOCKS, {BYTES(1, 2), OBJECT(3, int)}},
    [SYS_mq_notify] = {pass_on},
    [SYS_mq_getsetattr] = {pass_on, 0, {OBJECT(2, long[8])}},
    [SYS_kexec_load] = {pass_on},
    [SYS_waitid] = {pass_on, BLOCKS, {OBJECT(2, siginfo_t), OBJECT(4, struct rusage)}},
    [SYS_add_key] = {pass_on},
    [SYS_request_key] = {pass_on, BLOCKS},
    [SYS_keyctl] = {pass_on, ANYWHERE},
    [SYS_ioprio_set] = {pass_on},
    [SYS_ioprio_get] = {pass_on},
    [SYS_inotify_add_watch] = {pass_on},
    [SYS_inotify_rm_watch] = {pass_on},
    [SYS_migrate_pages] = {pass_on},
    [SYS_openat] = {files_openat, BLOCKS},
    [SYS_mkdirat] = {pass_on},
    [SYS_mknodat] = {pass_on},
    [SYS_fchownat] = {pass_on},
    [SYS_newfstatat] = {files_newfstatat, 0, {OBJECT(2, struct stat)}},
    [SYS_unlinkat] = {pass_on},
    [SYS_renameat] = {pass_on},
    [SYS_linkat] = {pass_on},
    [SYS_symlinkat] = {pass_on},
    [SYS_readlinkat] = {files_readlinkat, 0, {BYTES(2, 3)}},
    [SYS_fchmodat] = {pass_on},
    [SYS_faccessat] = {pass_on},
    [SYS_pselect6] = {waits_pselect,
                      BLOCKS,
                      {BITS(1, 0), BITS(2, 0), BITS(3, 0), OBJECT(4, struct timespec)}},
    [SYS_ppoll] = {waits_ppoll, BLOCKS, {ARRAY(0, 1, struct pollfd), OBJECT(2, struct timespec)}},
    [SYS_unshare] = {journal_file_change_access},
    [SYS_set_robust_list] = {pass_on},
    [SYS_get_robust_list] = {pass_on, 0, {OBJECT(1, long), OBJECT(2, long)}},
    [SYS_splice] = {pass_on, BLOCKS, {OBJECT(1, off_t), OBJECT(3, off_t)}},
    [SYS_tee] = {pass_on, BLOCKS},
    [SYS_sync_file_range] = {pass_on, BLOCKS},
    [SYS_vmsplice] = {pass_on, BLOCKS, {PERHAPS_VECTOR(1, 2)}},
    [SYS_move_pages] = {pass_on, ANYWHERE},
    [SYS_utimensat] = {pass_on},
    [SYS_epoll_pwait] = {waits_epoll, BLOCKS, {FILLED(1, 2, struct epoll_event)}},
    [SYS_timerfd_create] = {pass_on},
    [SYS_fallocate] = {pass_on, BLOCKS},
    [SYS_timerfd_settime] = {pass_on, 0, {OBJECT(3, struct itimerspec)}},
    [SYS_timerfd_gettime] = {pass_on, 0, {OBJECT(1, struct itimerspec)}},
    [SYS_accept4] = {pass_on, BLOCKS, {MEASURED(1, 2)}},
    [SYS_signalfd4] = {pass_on},
    [SYS_eventfd2] = {pass_on},
    [SYS_epoll_create1] = {pass_on},
    [SYS_dup3] = {journal_file_dup},
    [SYS_pipe2] = {pass_on, 0, {OBJECT(0, int[2])}},
    [SYS_inotify_init1] = {pass_on},
    [SYS_preadv] = {files_read_at, BLOCKS, {VECTOR(1, 2)}},
    [SYS_pwritev] = {files_write_at, BLOCKS},
    [SYS_rt_tgsigqueueinfo] = {pass_on},
    [SYS_perf_event_open] = {pass_on, 0, {PERHAPS(0, int[2])}},
    [SYS_recvmmsg] = {pass_on,
                      BLOCKS,
                      {{OUTPUT_MESSAGES, .address = 1, .count = 2}, OBJECT(4, struct timespec)}},
    [SYS_fanotify_init] = {pass_on},
    [SYS_fanotify_mark] = {pass_on},
    [SYS_prlimit64] = {memory_set_limit, 0, {OBJECT(3, struct rlimit)}},
    [SYS_name_to_handle_at] = {pass_on, ANYWHERE},
    [SYS_open_by_handle_at] = {pass_on, BLOCKS},
    [SYS_clock_adjtime] = {pass_on, 0, {OBJECT(1, struct timex)}},
    [SYS_syncfs] = {pass_on, BLOCKS},
    [SYS_sendmmsg] = {pass_on, BLOCKS, {FILLED(1, 2, struct mmsghdr)}},
    [SYS_setns] = {journal_file_change_access},
    [SYS_getcpu] = {cpu_count_getcpu, CALL_IN_VDSO, {OBJECT(0, int), OBJECT(1, int)}},
    [SYS_process_vm_readv] = {pass_on, 0, {VECTOR(1, 2)}},
    [SYS_process_vm_writev] = {pass_on, 0, {PERHAPS_VECTOR(3, 4)}},
    [SYS_kcmp] = {pass_on},
    [SYS_finit_module] = {pass_on},
    [SYS_sched_setattr] = {pass_on, 0, {PERHAPS(1, int)}},
    [SYS_sched_getattr] = {pass_on, 0, {ARRAY(1, 2, char)}},
    [SYS_renameat2] = {pass_on},
    [SYS_seccomp] = {seccomp_call, 0, {PERHAPS(2, long)}},
    [SYS_getrandom] = {random_getrandom, BLOCKS, {BYTES(0, 1)}},
    [SYS_memfd_create] = {pass_on},
    [SYS_kexec_file_load] = {pass_on},
    [SYS_bpf] = {pass_on, ANYWHERE},
    [SYS_execveat] = {exec_call, CALL_MAY_NOT_RETURN},
    [SYS_userfaultfd] = {pass_on},
    [SYS_membarrier] = {pass_on},
    [SYS_mlock2] = {pass_on, BLOCKS},
    [SYS_copy_file_range] = {pass_on, BLOCKS, {OBJECT(1, off_t), OBJECT(3, off_t)}},
    [SYS_preadv2] = {files_read_at, BLOCKS, {VECTOR(1, 2)}},
    [SYS_pwritev2] = {files_write_at, BLOCKS},
    [SYS_pkey_mprotect] = {memory_mprotect, BLOCKS},
    [SYS_pkey_alloc] = {pass_on},
    [SYS_pkey_free] = {pass_on},
    [SYS_statx] = {files_statx, 0, {OBJECT(4, char[STATX_BYTES])}},
    [SYS_io_pgetevents] = {waits_pselect, BLOCKS, {FILLED(3, 2, struct io_event)}},
    [SYS_rseq] = {as_if_absent},
    [CALL_PIDFD_SEND_SIGNAL] = {pass_on},
    [CALL_IO_URING_SETUP] = {set_up_ring, 0, {OBJECT(1, char[RING_PARAMETERS_BYTES])}},
    [CALL_IO_URING_ENTER] = {waits_io_uring, BLOCKS},
    [CALL_IO_URING_REGISTER] = {write_later, BLOCKS},
    [CALL_OPEN_TREE] = {pass_on},
    [CALL_MOVE_MOUNT] = {journal_file_change_access},
    [CALL_FSOPEN] = {pass_on},
    [CALL_FSCONFIG] = {pass_on},
    [CALL_FSMOUNT] = {pass_on},
    [CALL_FSPICK] = {pass_on},
    [CALL_PIDFD_OPEN] = {pass_on},
    [CALL_CLONE3] = {process_clone, BLOCKS},
    [CALL_CLOSE_RANGE] = {journal_file_close_range, BLOCKS},
    [CALL_OPENAT2] = {files_openat2, BLOCKS},
    [CALL_PIDFD_GETFD] = {pass_on},
    [CALL_FACCESSAT2] = {pass_on},
    [CALL_PROCESS_MADVISE] = {memory_process_madvise, BLOCKS},
    [CALL_EPOLL_PWAIT2] = {waits_epoll, BLOCKS, {FILLED(1, 2, struct epoll_event)}},
    [CALL_MOUNT_SETATTR] = {pass_on},
    [CALL_QUOTACTL_FD] = {pass_on, ANYWHERE},
    [CALL_LANDLOCK_CREATE_RULESET] = {pass_on},
    [CALL_LANDLOCK_ADD_RULE] = {pass_on},
    [CALL_LANDLOCK_RESTRICT_SELF] = {journal_file_change_access},
    [CALL_MEMFD_SECRET] = {pass_on},
    [CALL_PROCESS_MRELEASE] = {pass_on},
    [CALL_FUTEX_WAITV] = {pass_on, BLOCKS | ANYWHERE},
    [CALL_SET_MEMPOLICY_HOME_NODE] = {pass_on},
    [CALL_CACHESTAT] = {pass_on, 0, {OBJECT(2, long[5])}},
    [CALL_FCHMODAT2] = {pass_on},
    [CALL_MAP_SHADOW_STACK] = {as_if_absent},
    [CALL_FUTEX_WAKE] = {pass_on, 0, {PERHAPS(0, int)}},
    [CALL_FUTEX_WAIT] = {pass_on, BLOCKS, {PERHAPS(0, int)}},
    [CALL_FUTEX_REQUEUE] = {pass_on, ANYWHERE},
    [CALL_STATMOUNT] = {pass_on, 0, {ARRAY(1, 2, char)}},
    [CALL_LISTMOUNT] = {pass_on, 0, {FILLED(1, 2, uint64_t)}},
    [CALL_LSM_GET_SELF_ATTR] = {pass_on, ANYWHERE},
    [CALL_LSM_SET_SELF_ATTR] = {pass_on},
    [CALL_LSM_LIST_MODULES] = {pass_on, ANYWHERE},
    [CALL_MSEAL] = {seal},
    [CALL_SETXATTRAT] = {pass_on},
    [CALL_GETXATTRAT] = {pass_on, ANYWHERE},
    [CALL_LISTXATTRAT] = {pass_on, 0, {BYTES(3, 4)}},
    [CALL_REMOVEXATTRAT] = {pass_on},
    [CALL_OPEN_TREE_ATTR] = {pass_on},
    [CALL_FILE_GETATTR] = {pass_on, 0, {ARRAY(2, 3, char)}},
    [CALL_FILE_SETATTR] = {pass_on},
    [CALL_LISTNS] = {pass_on, 0, {FILLED(1, 2, uint64_t)}},
    [CALL_RSEQ_SLICE_YIELD] = {as_if_absent},

/* Newer CPUs lack these. */
#ifdef SYS_arch_prctl
    [SYS_open] = {files_open, BLOCKS},
    [SYS_stat] = {files_stat, 0, {OBJECT(1, struct stat)}},
    [SYS_lstat] = {pass_on, 0, {OBJECT(1, struct stat)}},
    [SYS_poll] = {waits_sleep, BLOCKS, {ARRAY(0, 1, struct pollfd)}},
    [SYS_access] = {pass_on},
    [SYS_pipe] = {pass_on, 0, {OBJECT(0, int[2])}},
    [SYS_select] = {waits_sleep,
                    BLOCKS,
                    {BITS(1, 0), BITS(2, 0), BITS(3, 0), OBJECT(4, struct timespec)}},
    [SYS_dup2] = {journal_file_dup},
    [SYS_pause] = {pass_on, BLOCKS},
    [SYS_alarm] = {pass_on},
    [SYS_fork] = {process_clone},
    [SYS_vfork] = {process_clone, BLOCKS},
    [SYS_getdents] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS_rename] = {pass_on},
    [SYS_mkdir] = {pass_on},
    [SYS_rmdir] = {pass_on},
    [SYS_creat] = {files_truncate, BLOCKS},
    [SYS_link] = {pass_on},
    [SYS_unlink] = {pass_on},
    [SYS_symlink] = {pass_on},
    [SYS_readlink] = {files_readlink, 0, {BYTES(1, 2)}},
    [SYS_chmod] = {pass_on},
    [SYS_chown] = {pass_on},
    [SYS_lchown] = {pass_on},
    [SYS_getpgrp] = {pass_on},
    [SYS_utime] = {pass_on},
    [SYS_mknod] = {pass_on},
    [SYS_uselib] = {pass_on},
    [SYS_ustat] = {pass_on, 0, {OBJECT(1, long[4])}},
    [SYS_sysfs] = {pass_on, ANYWHERE},
    [SYS_modify_ldt] = {pass_on, 0, {BYTES(1, 2)}},
    [SYS__sysctl] = {pass_on, ANYWHERE},
    [SYS_arch_prctl] = {ask_cpu, 0, {PERHAPS(1, long)}},
    [SYS_iopl] = {pass_on},
    [SYS_ioperm] = {pass_on},
    [SYS_create_module] = {pass_on},
    [SYS_get_kernel_syms] = {pass_on},
    [SYS_query_module] = {pass_on},
    [SYS_getpmsg] = {pass_on},
    [SYS_putpmsg] = {pass_on},
    [SYS_afs_syscall] = {pass_on},
    [SYS_tuxcall] = {pass_on},
    [SYS_security] = {pass_on},
    [SYS_time] = {vdso_time, CALL_READS_CLOCK | CALL_IN_VDSO, {OBJECT(0, time_t)}},
    [SYS_set_thread_area] = {pass_on, 0, {OBJECT(0, int[4])}},
    [SYS_get_thread_area] = {pass_on, 0, {OBJECT(0, int[4])}},
    [SYS_epoll_create] = {pass_on},
    [SYS_epoll_ctl_old] = {pass_on},
    [SYS_epoll_wait_old] = {pass_on},
    [SYS_epoll_wait] = {waits_sleep, BLOCKS, {FILLED(1, 2, struct epoll_event)}},
    [SYS_utimes] = {pass_on},
    [SYS_vserver] = {pass_on},
    [SYS_inotify_init] = {pass_on},
    [SYS_futimesat] = {pass_on},
    [SYS_signalfd] = {pass_on},
    [SYS_eventfd] = {pass_on},
#endif
};

const struct call_type *syscall_type(long number)
{
    static const struct call_type unknown = {pass_on, BLOCKS | ANYWHERE};

    if (number < 0 || number >= CALL_NUMBERS || !types[number].handler)
        return &unknown;
    return &types[number];
}
