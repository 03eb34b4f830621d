/* Signals that are sent. */
#include <fcntl.h>
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "scenario.h"

static volatile int arrivals;

static void count(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED);
}

static void describe(int signal, siginfo_t *info, void *context)
{
    uint64_t mask = 0, outer;

    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask));
    memcpy(&outer, &((ucontext_t *)context)->uc_sigmask, sizeof(outer));
    printf("signal %d, code %d, value %d, mask %lx, then %lx\n", signal, info->si_code,
           info->si_code == SI_QUEUE ? info->si_int : 0, mask, outer);
}

static void send_again(int signal, siginfo_t *info, void *context)
{
    if (arrivals++ < 2)
        raise(signal);
    describe(signal, info, context);
}

static void tick_every(long microseconds)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

STEPPED(nested_handlers)
{
    struct sigaction action;

    handle(SIGUSR1, send_again, 0);
    raise(SIGUSR1);
    arrivals = 0;
    handle(SIGUSR1, send_again, SA_NODEFER);
    raise(SIGUSR1);
    handle(SIGUSR1, describe, (int)SA_RESETHAND);
    raise(SIGUSR1);
    CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(sigaction(SIGKILL, &action, NULL) < 0 && errno == EINVAL);
    raise(SIGUSR1);
}

STEPPED(pending_signals_in_order)
{
    const int signals[] = {SIGRTMIN + 1, SIGRTMIN, SIGUSR2, SIGRTMIN, SIGHUP, SIGUSR2, SIGBUS};
    sigset_t all, pending;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < (int)COUNT_OF(signals); i++) {
        handle(signals[i], describe, 0);
        sigqueue(getpid(), signals[i], (union sigval){i});
    }
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGBUS));
    sigprocmask(SIG_UNBLOCK, &all, NULL);
}

STEPPED(waiting_under_a_mask)
{
    struct epoll_event event;
    sigset_t none;

    sigemptyset(&none);
    handle(SIGUSR1, describe, SA_RESTART);
    change_mask(SIG_BLOCK, SIGUSR1);
    raise(SIGUSR1);
    CHECK(sigsuspend(&none) < 0 && errno == EINTR);
    raise(SIGUSR1);
    CHECK(ppoll(NULL, 0, NULL, &none) < 0 && errno == EINTR);
    raise(SIGUSR1);
    CHECK(pselect(0, NULL, NULL, NULL, NULL, &none) < 0 && errno == EINTR);
    raise(SIGUSR1);
    CHECK(epoll_pwait(epoll_create(1), &event, 1, -1, &none) < 0 && errno == EINTR);
}

COUNTED(taking_signals_without_handlers)
{
    static const int signals[] = {SIGTERM, SIGSEGV, SIGTRAP};

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct signalfd_siginfo read_info;
        siginfo_t info;
        sigset_t set;

        sigemptyset(&set);
        sigaddset(&set, signals[i]);
        sigprocmask(SIG_BLOCK, &set, NULL);
        raise(signals[i]);
        CHECK(sigtimedwait(&set, &info, &(struct timespec){0}) == signals[i]);
        raise(signals[i]);
        CHECK(read(signalfd(-1, &set, SFD_NONBLOCK), &read_info, sizeof(read_info)) > 0);
    }
}

static void describe_stack(int signal, siginfo_t *info, void *context)
{
    const stack_t *saved = &((ucontext_t *)context)->uc_stack;
    stack_t current;

    (void)signal;
    sigaltstack(NULL, &current);
    printf("flags %x, saved %x, frame %td below the top, change %d\n", current.ss_flags,
           saved->ss_flags, (char *)saved->ss_sp + saved->ss_size - (char *)info,
           sigaltstack(saved, NULL));
}

STEPPED(signal_stack)
{
    stack_t stack = {map_pages(16, PROT_READ | PROT_WRITE), .ss_size = 16 * PAGE}, current;

    CHECK(sigaltstack(NULL, &current) == 0 && current.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(&(stack_t){stack.ss_sp, .ss_size = 100}, NULL) < 0 && errno == ENOMEM);
    handle(SIGUSR1, describe_stack, SA_ONSTACK);
    sigaltstack(&stack, NULL);
    raise(SIGUSR1);
    stack.ss_flags = INT32_MIN; /* SS_AUTODISARM */
    sigaltstack(&stack, NULL);
    raise(SIGUSR1);
    CHECK(sigaltstack(NULL, &current) == 0 && current.ss_sp == stack.ss_sp);
}

#ifdef __x86_64__
static void change_context(int signal, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;

    (void)signal, (void)info;
    CHECK(fegetround() == FE_TONEAREST);
    machine->fpregs->_xmm[5].element[0] += 1;
    machine->gregs[REG_RAX] = 40;
    machine->gregs[REG_RIP] += 2;
}

STEPPED(handler_changes_context)
{
    long result = SYS_kill, vector = 6;

    handle(SIGUSR1, change_context, 0);
    fesetround(FE_UPWARD);
    __asm__ volatile("movq %1, %%xmm5; syscall; ud2; movq %%xmm5, %1"
                     : "+a"(result), "+b"(vector)
                     : "D"(getpid()), "S"(SIGUSR1)
                     : "rcx", "r11", "xmm5");
    CHECK(result == 40 && vector == 7 && fegetround() == FE_UPWARD);
}
#endif

static int ends[2];

static void write_on_third(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    if (++arrivals == 3)
        CHECK(write(ends[1], "x", 1) == 1);
}

COUNTED(interrupted_and_restarted_calls)
{
    struct timespec left;
    char byte;

    CHECK(pipe(ends) == 0);
    handle(SIGALRM, write_on_third, SA_RESTART);
    tick_every(2000);
    CHECK(read(ends[0], &byte, 1) == 1 && arrivals >= 3);
    CHECK(nanosleep(&(struct timespec){100, 0}, &left) < 0 && errno == EINTR && left.tv_sec > 50);
    handle(SIGALRM, count, 0);
    CHECK(read(ends[0], &byte, 1) < 0 && errno == EINTR);
}

static void write_once(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    CHECK(write(ends[1], "x", 1) == 1);
}

/* A signal that is held while the thread goes on to block would hang it. */
COUNTED(signal_just_before_a_blocking_call)
{
    char byte;

    CHECK(pipe(ends) == 0);
    handle(SIGALRM, write_once, SA_RESTART);
    for (long i = 0; i < 2000; i++) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1 + i % 20}}, NULL);
        for (volatile long turns = i * 7; turns > 0; turns--)
            continue;
        CHECK(read(ends[0], &byte, 1) == 1);
    }
}

static ucontext_t tasks[2];

static void switch_tasks(int signal, siginfo_t *info, void *context)
{
    int running = arrivals++ % 2;

    (void)signal, (void)info, (void)context;
    swapcontext(&tasks[running], &tasks[!running]);
}

static void compute(void)
{
    for (double sum = 0, turns = 1;; turns++) {
        sum += turns;
        CHECK(turns > 1e7 || sum == turns * (turns + 1) / 2);
        if (arrivals > 100)
            _exit(0);
    }
}

static void start_second_task(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    compute();
}

COUNTED(preemption_by_a_timer)
{
    getcontext(&tasks[1]);
    /* swapcontext() sets the mask before it switches, and a tick in between would ruin both tasks.
     */
    sigaddset(&tasks[1].uc_sigmask, SIGALRM);
    tasks[1].uc_stack = (stack_t){map_pages(64, PROT_READ | PROT_WRITE), .ss_size = 64 * PAGE};
    makecontext(&tasks[1], start_second_task, 0);
    handle(SIGALRM, switch_tasks, 0);
    tick_every(500);
    compute();
}

static void *work_until_all_arrive(void *expected)
{
    while (arrivals < *(int *)expected)
        free(realloc(malloc(100), getppid() ? 300000 : 1));
    return NULL;
}

COUNTED(no_queued_signal_is_lost)
{
    pthread_t threads[3];
    int expected = 1500;

    handle(SIGRTMIN, count, 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, work_until_all_arrive, &expected);
    for (int i = 0; i < expected; i++)
        while (pthread_kill(threads[(size_t)i % COUNT_OF(threads)], SIGRTMIN) != 0)
            sched_yield();
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK(arrivals == expected);
}

COUNTED(job_control)
{
    static const int stops[] = {SIGTSTP, SIGSTOP, SIGTTIN};
    pid_t child = fork();
    int status;

    if (child == 0)
        _exit(nanosleep(&(struct timespec){100, 0}, NULL));
    setpgid(child, child);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        kill(child, stops[i]);
        CHECK(waitpid(child, &status, WUNTRACED) == child && WSTOPSIG(status) == stops[i]);
        kill(child, SIGCONT);
        CHECK(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    }
    kill(child, SIGTERM);
    CHECK(status_of(child) == 128 + SIGTERM);
}

STEPPED(broken_pipe)
{
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    signal(SIGPIPE, SIG_IGN);
    CHECK(write(ends[1], "x", 1) < 0 && errno == EPIPE);
    signal(SIGPIPE, SIG_DFL);
    CHECK(write(ends[1], "x", 1) == 1);
}

HELPER(describe_signals)
{
    sigset_t mask, pending;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigpending(&pending);
    for (int i = 1; i < 32; i++) {
        struct sigaction action;

        sigaction(i, NULL, &action);
        putchar('0' + (action.sa_handler != SIG_DFL) + 2 * sigismember(&mask, i) +
                4 * sigismember(&pending, i));
    }
}

STEPPED(signals_across_exec)
{
    handle(SIGUSR1, count, 0);
    signal(SIGUSR2, SIG_IGN);
    signal(SIGBUS, SIG_IGN);
    change_mask(SIG_BLOCK, SIGTERM);
    change_mask(SIG_BLOCK, SIGFPE);
    change_mask(SIG_BLOCK, SIGSEGV);
    raise(SIGTERM);
    raise(SIGFPE);
    become("describe_signals");
}

static void *wait_for_trap(void *unused)
{
    siginfo_t info;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGTRAP);
    CHECK(sigtimedwait(&set, &info, &(struct timespec){5}) == SIGTRAP && info.si_pid == getpid());
    return unused;
}

COUNTED(fault_signal_sent_to_a_thread_that_waits_for_it)
{
    pthread_t thread;

    change_mask(SIG_BLOCK, SIGTRAP);
    pthread_create(&thread, NULL, wait_for_trap, NULL);
    usleep(10000);
    kill(getpid(), SIGTRAP);
    pthread_join(thread, NULL);
}

/* The signals go on until the parent ends, so a wait that began again each time would never end. */
COUNTED(hidden_fault_signals_end_no_wait)
{
    pid_t parent = getpid();
    int data[2], stop[2];
    sigset_t only_fpe;
    char byte;

    signal(SIGTRAP, SIG_IGN);
    change_mask(SIG_BLOCK, SIGFPE);
    CHECK(pipe(data) == 0 && pipe(stop) == 0);

    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; poll(&(struct pollfd){stop[0], POLLIN}, 1, 2) == 0; i++) {
            kill(parent, i % 2 ? SIGTRAP : SIGFPE);
            CHECK(i != 10 || write(data[1], "x", 1) == 1);
        }
        _exit(0);
    }
    sigemptyset(&only_fpe);
    sigaddset(&only_fpe, SIGFPE);
    CHECK(read(data[0], &byte, 1) == 1);
    CHECK(poll(NULL, 0, 10) == 0 && usleep(10000) == 0);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 10000000}, &only_fpe) == 0);
    CHECK(write(stop[1], "x", 1) == 1 && status_of(child) == 0);
}

COUNTED(killed_during_vfork)
{
    int started[2], release[2];
    char byte;

    CHECK(pipe(started) == 0 && pipe(release) == 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);

    pid_t parent = fork();
    if (parent == 0) {
        /* NOLINTBEGIN(clang-analyzer-*): the child is meant to keep its parent waiting */
        if (vfork() == 0) {
            raw_call(SYS_write, started[1], (long)"x", 1);
            raw_call(SYS_read, release[0], (long)&byte, 1);
        }
        /* NOLINTEND(clang-analyzer-*) */
        _exit(0);
    }
    CHECK(read(started[0], &byte, 1) == 1);
    kill(parent, SIGTERM);
    CHECK(status_of(parent) == 128 + SIGTERM);
    CHECK(write(release[1], "x", 1) == 1 && wait(NULL) > 0);
}
