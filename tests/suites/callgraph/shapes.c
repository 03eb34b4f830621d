/* The argument names a way in which control moves between functions. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

void library_function(void (*callback)(void));

static KEPT void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    WORK(1);
}

static void pong(int depth);

static KEPT void ping(int depth)
{
    if (depth)
        pong(depth - 1);
    WORK(1);
}

static KEPT void pong(int depth)
{
    ping(depth);
    WORK(10);
}

static KEPT void recursion(void)
{
    descend(9999);
    ping(1000);
    WORK(7);
}

static KEPT void last(void)
{
    WORK(100);
}

static void (*volatile pointer)(void) = last;

static KEPT void middle(void)
{
    work(10);
    pointer();
}

static KEPT void first(void)
{
    work(1);
    middle();
}

static KEPT void tail_calls(void)
{
    first();
    first();
    WORK(7);
}

static KEPT void callback(void)
{
    WORK(1);
}

static KEPT void libraries(void)
{
    library_function(callback);
    library_function(callback);
    WORK(7);
}

static KEPT void plugin(void)
{
    for (int i = 0; i < 2; i++) {
        void *handle = dlopen("./libplugin.so", RTLD_LAZY);

        ((__typeof__(library_function) *)dlsym(handle, "plugin_function"))(callback);
        dlclose(handle);
    }
    WORK(7);
}

static sigjmp_buf place;

static KEPT void jumper(void)
{
    volatile char large[100000];

    large[0] = 0;
    work(1 + large[0]);
    siglongjmp(place, 1);
}

static KEPT void skipped(void)
{
    work(10);
    jumper();
    WORK(1000);
}

static KEPT void long_jumps(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!sigsetjmp(place, 0))
            skipped();
    WORK(7);
}

static KEPT void handler(int signal)
{
    WORK(1);
    if (signal == SIGSEGV)
        siglongjmp(place, 1);
}

static KEPT void trap(void)
{
#ifdef __aarch64__
    register long process __asm__("x0") = getpid(), signal __asm__("x1") = SIGTRAP;

    __asm__ volatile("mov x8, 129; svc 0" : "+r"(process) : "r"(signal) : "x8"); /* kill */
#else
    __asm__ volatile("int3");
#endif
    WORK(10);
}

static KEPT void fault(void)
{
    work(100);
    *(volatile char *)pointer = 0;
    WORK(1000);
}

static KEPT void signals(void)
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};

    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    for (volatile int i = 0; i < 2; i++) {
        trap();
        if (!sigsetjmp(place, 1))
            fault();
    }
    WORK(7);
}

static KEPT void signal_stack_below(void)
{
    static char stack[1 << 16];

    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
    signals();
    NO_TAIL_CALL();
}

static KEPT void signal_stack_above(void)
{
    char stack[1 << 16];

    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
    signals();
    NO_TAIL_CALL();
}

static volatile int ticks;

static KEPT void tick(int signal)
{
    ticks += signal == SIGALRM;
}

static KEPT void interrupted(void)
{
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int i = 0; i < 500000; i++)
        first();
    while (!ticks)
        continue;
    signal(SIGALRM, SIG_IGN);
    WORK(7);
}

#ifdef __aarch64__
#define ADD_ONCE() __asm__ volatile("fadd d0, d0, d0" : : : "v0")
#else
#define ADD_ONCE() __asm__ volatile("addsd %%xmm0, %%xmm0" : : : "xmm0")
#endif

static KEPT void short_leaf(int round)
{
    ADD_ONCE();
    if (round % 5 == 0)
        ADD_ONCE();
}

static KEPT void short_tail(int round)
{
    ADD_ONCE();
    short_leaf(round);
}

static KEPT void short_caller(int round)
{
    ADD_ONCE();
    short_leaf(round);
    ADD_ONCE();
    if (round % 4)
        short_tail(round);
    ADD_ONCE();
}

/* A hot trace runs through these calls and returns, and is left between any two of them. */
static KEPT void short_calls(void)
{
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int round = 0; round < 1000000; round++)
        short_caller(round);
    signal(SIGALRM, SIG_IGN);
    NO_TAIL_CALL();
}

static KEPT void *worker(void *count)
{
    for (int i = 0; i < 1000; i++)
        WORK(*(long *)count);
    return NULL;
}

static KEPT void threads(void)
{
    long counts[] = {1, 2, 3, 4};
    pthread_t started[4];

    for (long i = 0; i < 4; i++)
        pthread_create(&started[i], NULL, worker, &counts[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(started[i], NULL);
    WORK(7);
}

static KEPT void forks(void)
{
    work(1);
    if (fork() == 0) {
        work(10);
        _exit(0);
    }
    wait(NULL);
    WORK(100);
}

/* The parent's `rep` is counted at once, and so lies in the memory that the child shares. */
static KEPT void vforks(void)
{
#ifdef __x86_64__
    static char bytes[50000];
    char *to = bytes;
    long count = sizeof(bytes);

    __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(0) : "memory");
#endif
    work(1);
    if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        work(10);       /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    WORK(100);
}

/* As LuaJIT's do, the routine pops its return address, makes a call, and pushes it back. */
void popping_routine(void);
#ifdef __aarch64__
__asm__(".text\n.type popping_routine, @function\npopping_routine:\n"
        "mov x15, x30; mov x0, 20; bl work_by_name; ret x15\n"
        ".size popping_routine, . - popping_routine");
#else
__asm__(".text\n.type popping_routine, @function\npopping_routine:\n"
        "pop %rsi; mov %rsi, saved_return(%rip); mov $20, %edi; call work_by_name\n"
        "push saved_return(%rip); ret\n.size popping_routine, . - popping_routine\n"
        ".lcomm saved_return, 8");
#endif

static KEPT __attribute__((used)) void work_by_name(long count)
{
    add_doubles(count);
}

static KEPT void popped_return(void)
{
    popping_routine();
    WORK(7);
}

static KEPT __attribute__((cold)) void complain(void)
{
    WORK(50);
}

/* gcc moves one case to cold_switch.cold, and jumps there through the table, from a large frame. */
static KEPT void cold_switch(int choice)
{
    volatile char room[20000];

    room[0] = 0;
    switch (choice + room[0]) {
    case 0:
        WORK(1);
        break;
    case 1:
        complain();
        WORK(2);
        break;
    case 2:
        WORK(4);
        break;
    case 3:
        WORK(8);
        break;
    case 4:
        WORK(16);
        break;
    default:
        break;
    }
    room[1] = 0;
}

static KEPT void cold_parts(void)
{
    for (volatile int i = 0; i < 5; i++)
        cold_switch(i);
    WORK(700);
}

static inline __attribute__((always_inline)) void small(void)
{
    add_doubles(1);
    work(10);
    add_doubles(1);
}

static KEPT void inlining(void)
{
    for (volatile int i = 0; i < 5; i++) {
        small();
        WORK(1000);
    }
}

static KEPT void allocates(long size)
{
    volatile char *block = __builtin_alloca(size);

    block[0] = 0;
    WORK(1 + block[0]);
}

static KEPT void large_frames(void)
{
    for (volatile long size = 16; size < 1000000; size *= 16) {
        allocates(size);
        WORK(100);
    }
}

int main(int argc, char **argv)
{
    static const struct shape shapes[] = {SHAPE(recursion),
                                          SHAPE(tail_calls),
                                          SHAPE(libraries),
                                          SHAPE(plugin),
                                          SHAPE(long_jumps),
                                          SHAPE(signals),
                                          SHAPE(signal_stack_below),
                                          SHAPE(signal_stack_above),
                                          SHAPE(interrupted),
                                          SHAPE(short_calls),
                                          SHAPE(threads),
                                          SHAPE(forks),
                                          SHAPE(vforks),
                                          SHAPE(popped_return),
                                          SHAPE(cold_parts),
                                          SHAPE(inlining),
                                          SHAPE(large_frames),
                                          {0}};

    for (const struct shape *each = shapes; argc == 2 && each->name; each++)
        if (strcmp(argv[1], each->name) == 0)
            each->run();
    WORK(3);
    return 0;
}
