/* The argument names a way of moving between stacks. */
#undef _FORTIFY_SOURCE /* It forbids a longjmp to another stack. */
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include "work.h"

enum { SIZE = 1 << 16 };

static ucontext_t scheduler, contexts[2];
static _Alignas(16) char static_stacks[2][SIZE];

static KEPT void yield(int self)
{
    swapcontext(&contexts[self], &scheduler);
    NO_TAIL_CALL();
}

static KEPT void producer(void)
{
    for (int i = 0; i < 3; i++) {
        work(1);
        yield(0);
    }
    WORK(1);
}

static KEPT void consumer(void)
{
    for (int i = 0; i < 3; i++) {
        work(100);
        yield(1);
    }
    WORK(100);
}

static void prepare(int which, char *stack, void (*body)(void))
{
    getcontext(&contexts[which]);
    contexts[which].uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    contexts[which].uc_link = &scheduler;
    makecontext(&contexts[which], body, 0);
}

static KEPT void *resume(void *context)
{
    swapcontext(&scheduler, context);
    WORK(10000);
    return NULL;
}

static KEPT void coroutines(void)
{
    prepare(0, static_stacks[0], producer);
    prepare(1, static_stacks[1], consumer);
    for (int i = 0; i < 8; i++)
        resume(&contexts[i % 2]);
    NO_TAIL_CALL();
}

static KEPT void stacks_in_frame(void)
{
    _Alignas(16) char stacks[2][SIZE];

    prepare(0, stacks[0], producer);
    prepare(1, stacks[1], consumer);
    for (int i = 0; i < 8; i++)
        resume(&contexts[i % 2]);
    NO_TAIL_CALL();
}

static KEPT void changing_threads(void)
{
    prepare(0, static_stacks[0], producer);
    for (int i = 0; i < 4; i++) {
        pthread_t thread;

        pthread_create(&thread, NULL, resume, contexts);
        pthread_join(thread, NULL);
    }
}

static jmp_buf of_scheduler, of_coroutine;

static KEPT void pass(jmp_buf from, jmp_buf to)
{
    if (!setjmp(from))
        longjmp(to, 1);
}

static KEPT void jumping_body(void)
{
    for (;;) {
        work(1);
        pass(of_coroutine, of_scheduler);
    }
}

/* As QEMU's coroutines do, it makes a stack with makecontext and then switches with longjmp. */
static KEPT void jumping_coroutine(void)
{
    prepare(0, static_stacks[0], jumping_body);
    if (!setjmp(of_scheduler))
        setcontext(contexts);
    for (volatile int i = 0; i < 3; i++) {
        work(100);
        pass(of_scheduler, of_coroutine);
    }
    WORK(100);
}

static KEPT void guest(void)
{
    WORK(1);
    WORK(10);
}

static KEPT void call_on(char *stack)
{
#ifdef __aarch64__
    __asm__ volatile("mov x19, sp; mov sp, %0; blr %1; mov sp, x19"
                     :
                     : "r"((size_t)(stack + SIZE) & -(size_t)16), "r"(guest)
                     : "x0", "x1", "x2", "x19", "x30", "v0", "v1", "v2", "cc", "memory");
#else
    __asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call *%1; mov %%rbx, %%rsp"
                     :
                     : "r"(stack + SIZE), "r"(guest)
                     : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0",
                       "cc", "memory");
#endif
}

static KEPT void host(char *stack)
{
    call_on(stack);
    WORK(100);
}

/* One stack lies below the caller's frame, and one above it. */
static KEPT void borrowed_stacks(void)
{
    _Alignas(16) char above[SIZE];

    host(static_stacks[0]);
    work(1000);
    host(above);
    WORK(1000);
}

static KEPT void leave_to(jmp_buf place)
{
    longjmp(place, 1);
}

static KEPT void failing_test(void)
{
    work(1);
    leave_to(of_scheduler);
}

static KEPT void recovering_test(void)
{
    if (!setjmp(of_coroutine))
        leave_to(of_coroutine);
    WORK(100);
}

/* The second lands just where the first was left, under the very same return address. */
static KEPT void test_runner(void)
{
    static void (*const volatile tests[])(void) = {failing_test, recovering_test};

    for (volatile int i = 0; i < 2; i++)
        if (!setjmp(of_scheduler))
            tests[i]();
    WORK(7);
}

enum { SHARERS = 4, SHARED_SIZE = 8192 };

static ucontext_t sharers[SHARERS];
static volatile int sharer;

static KEPT void yield_shared(void)
{
    swapcontext(&sharers[sharer], &scheduler);
    NO_TAIL_CALL();
}

static KEPT void light_job(void)
{
    yield_shared();
    WORK(1);
}

static KEPT void heavy_job(void)
{
    yield_shared();
    WORK(1000);
}

static KEPT void run_job(void)
{
    static void (*const volatile jobs[SHARERS])(void) = {heavy_job, light_job, light_job,
                                                         heavy_job};

    jobs[sharer]();
    NO_TAIL_CALL();
}

/* As libaco's do, they take turns on one stack. All yield with the very same stack pointer. */
static KEPT void shared_stack(void)
{
    static char copies[SHARERS][SHARED_SIZE];
    char *stack = static_stacks[0];

    for (sharer = 0; sharer < SHARERS; sharer++) {
        getcontext(&sharers[sharer]);
        sharers[sharer].uc_stack = (stack_t){.ss_sp = stack, .ss_size = SHARED_SIZE};
        sharers[sharer].uc_link = &scheduler;
        makecontext(&sharers[sharer], run_job, 0);
        swapcontext(&scheduler, &sharers[sharer]);
        memcpy(copies[sharer], stack, SHARED_SIZE);
    }
    for (sharer = 0; sharer < SHARERS; sharer++) {
        memcpy(stack, copies[sharer], SHARED_SIZE);
        swapcontext(&scheduler, &sharers[sharer]);
    }
}

int main(int argc, char **argv)
{
    static const struct shape shapes[] = {SHAPE(coroutines),       SHAPE(stacks_in_frame),
                                          SHAPE(changing_threads), SHAPE(jumping_coroutine),
                                          SHAPE(borrowed_stacks),  SHAPE(test_runner),
                                          SHAPE(shared_stack),     {0}};

    for (const struct shape *each = shapes; argc == 2 && each->name; each++)
        if (strcmp(argv[1], each->name) == 0)
            each->run();
    WORK(3);
    return 0;
}
