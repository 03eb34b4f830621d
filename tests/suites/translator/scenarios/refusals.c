/* What the engine cannot count. The program must still end as it does natively. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#include "scenario.h"

enum { HAS_FSGSBASE = 2, SET_MDWE = 65, FLAG_TRAP = 0x100 };

#ifdef __x86_64__
static volatile int arrivals;

static void count(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    arrivals++;
}

static int read_through_gs(void)
{
    int value;

    __asm__ volatile("mov %%gs:0, %0" : "=r"(value));
    return value;
}

static void *wait_for_signal(void *unused)
{
    while (!arrivals)
        continue;
    return unused;
}

REFUSED(gs_with_threads_and_handlers, "%gs")
{
    static int value = 7;
    pthread_t thread;

    handle(SIGUSR1, count, 0);
    pthread_create(&thread, NULL, wait_for_signal, NULL);
    syscall(SYS_arch_prctl, ARCH_SET_GS, &value);
    CHECK(read_through_gs() == 7);
    pthread_kill(thread, SIGUSR1);
    pthread_join(thread, NULL);
}

REFUSED(gs_set_by_an_instruction, "%gs")
{
    static int value = 7;

    if (!(getauxval(AT_HWCAP2) & HAS_FSGSBASE) && getauxval(AT_SYSINFO_EHDR))
        skip("the CPU or the kernel lacks wrgsbase");
    __asm__ volatile("wrgsbase %0" : : "r"(&value));
    CHECK(read_through_gs() == 7);
}

static void give_up(void)
{
    syscall(SYS_arch_prctl, ARCH_SET_GS, 0);
}

REFUSED(own_break_after_giving_up, "%gs")
{
    char *before = sbrk(5 * PAGE);

    give_up();
    CHECK(sbrk(5 * PAGE) == before + 5 * PAGE && sbrk(0) == before + 10 * PAGE);
    before[10 * PAGE - 1] = 1;
}

static void *sleep_until_signal(void *unused)
{
    while (!arrivals)
        usleep(100000);
    return unused;
}

REFUSED(giving_up_while_a_thread_sleeps, "%gs")
{
    pthread_t thread;

    handle(SIGUSR1, count, 0);
    pthread_create(&thread, NULL, sleep_until_signal, NULL);
    usleep(10000);
    give_up();
    pthread_kill(thread, SIGUSR1);
    pthread_join(thread, NULL);
}

REFUSED(system_call_of_32_bits, "cd 80")
{
    __asm__ volatile("int $0x80" : : "a"(1), "b"(9)); /* exit */
}

REFUSED(far_return, "48 cb")
{
    __asm__ volatile("sub $128, %rsp; push $0x33; lea 1f(%rip), %rax; push %rax; lretq;"
                     "1: add $128, %rsp");
    _exit(9);
}

REFUSED(trap_flag, "single-stepped")
{
    handle(SIGTRAP, count, 0);
    __asm__ volatile("sub $128, %%rsp; pushfq; orl %0, (%%rsp); popfq; nop; nop; nop;"
                     "pushfq; xorl %0, (%%rsp); popfq; add $128, %%rsp"
                     :
                     : "i"(FLAG_TRAP));
    printf("%d traps\n", arrivals);
}
#endif

static void filter(int number, uint32_t verdict)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, verdict), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(code), code}) != 0)
        skip("there is no seccomp");
}

REFUSED(filter_that_forbids_the_engine, "seccomp")
{
    filter(SYS_rt_sigprocmask, SECCOMP_RET_KILL_PROCESS);
    puts("it goes on");
}

REFUSED(filter_that_forbids_following_an_exec, "seccomp")
{
    filter(SYS_fgetxattr, SECCOMP_RET_KILL_PROCESS);
    become("describe_start");
}

STEPPED(filter_that_spares_the_engine)
{
    filter(SYS_getppid, SECCOMP_RET_ERRNO | EDOM);
    CHECK(raw_call(SYS_getppid, 0, 0, 0) == -EDOM);
}

static void *do_nothing(void *unused)
{
    return unused;
}

COUNTED(filter_that_forbids_pinning)
{
    pthread_t thread;

    filter(SYS_sched_setaffinity, SECCOMP_RET_KILL_PROCESS);
    CHECK(pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void answer_call(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    CHECK(info->si_syscall == SYS_getppid &&
          (uint64_t)info->si_call_addr == (uint64_t)CONTEXT_PC(context));
    CONTEXT_RESULT(context) = 42;
}

COUNTED(filter_that_traps)
{
    handle(SIGSYS, answer_call, 0);
    filter(SYS_getppid, SECCOMP_RET_TRAP);
    CHECK(getppid() == 42);
}

REFUSED(strict_seccomp, "seccomp")
{
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
        skip("a filter is in force already");
    syscall(SYS_exit, 4);
}

REFUSED(policy_against_writable_code, "writable and executable")
{
    if (prctl(SET_MDWE, 1, 0, 0, 0) != 0)
        skip("the kernel has no such policy");
    become("describe_start");
}

REFUSED(too_few_addresses_for_the_engine, "ulimit -v")
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){12 << 20, 12 << 20}) == 0);
    become("describe_start");
}

REFUSED(new_code_under_a_low_limit, "ulimit -v")
{
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){12 << 20, 12 << 20}) == 0);
    printf("%a %g %Lg\n", strtod("1.5e-300", NULL), strtod("2.5", NULL), strtold("0x1p9000", NULL));
}

REFUSED(asking_to_be_traced, "traced")
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, 0L, 0L);
        become("describe_start");
    }
    CHECK(waitpid(child, &status, 0) == child && WSTOPSIG(status) == SIGTRAP);
    ptrace(PTRACE_CONT, child, 0L, 0L);
    CHECK(status_of(child) == 0);
}

static void kill_self(void)
{
    raise(SIGKILL);
}

REFUSED(child_killed_outright, "SIGKILL")
{
    CHECK(status_of_running(kill_self) == 128 + SIGKILL);
}
