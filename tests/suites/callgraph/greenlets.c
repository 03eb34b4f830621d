/*
 * Coroutines that all run on the thread's own stack, as Python's greenlets and PyPy's stacklets do.
 * A switch saves the frames, moves the stack pointer, and copies the next coroutine's frames over
 * the old. The argument names the way in which it does that.
 */
#include <stdlib.h>
#include <string.h>

#include "work.h"

enum { MAIN, LIGHT, HEAVY, NESTED, COROUTINES, SIZE = 1 << 14, ROUNDS = 3 };

/* All of them save the stack up to `top`, which is more than they need. */
static struct coroutine {
    char *stack; /* where it was left, or NULL if it has not started */
    size_t size;
    char copy[SIZE];
} coroutines[COROUTINES], *running = coroutines;

static char *top;
static int (*switch_stack)(struct coroutine *next);

/* Returns the next coroutine if that has frames to copy in. */
static __attribute__((used)) KEPT struct coroutine *save(char *stack, struct coroutine *next)
{
    running->stack = stack;
    running->size = (size_t)(top - stack);
    memcpy(running->copy, stack, running->size);
    running = next;
    return next->stack ? next : NULL;
}

static __attribute__((used)) KEPT void *restore(void)
{
    return memcpy(running->stack, running->copy, running->size);
}

/* Each returns 1 if the next coroutine has yet to start, and 0 when its caller is resumed. */
int by_adding(struct coroutine *next), by_loading(struct coroutine *next),
    by_repeating(struct coroutine *next), by_popping(struct coroutine *next);

__asm__(".macro switch name, copy:vararg\n"
        ".type \\name, @function\n"
        "\\name: push %rbp; mov %rsp, %rbp\n"
        "push %rbx; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov %rdi, %rsi; mov %rsp, %rdi; call save\n"
        "mov %rax, %rdx; mov $1, %eax; test %rdx, %rdx; jz 1f\n"
        "\\copy\n"
        "xor %eax, %eax\n"
        "1: pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
        ".size \\name, . - \\name\n"
        ".endm\n"
        ".macro adding\n"
        "mov (%rdx), %rax; sub %rsp, %rax; add %rax, %rsp; add %rax, %rbp; call restore\n"
        "lea -48(%rbp), %rsp\n"
        ".endm\n"
        ".macro loading\n"
        "mov (%rdx), %rax; mov %rax, %rsp; call restore\n"
        ".endm\n"
        ".macro repeating\n"
        "mov (%rdx), %rsp; mov %rsp, %rdi; mov 8(%rdx), %rcx; lea 16(%rdx), %rsi; rep movsb\n"
        ".endm\n"
        ".pushsection .text\n"
        "switch by_adding, adding\n"
        "switch by_loading, loading\n"
        "switch by_repeating, repeating\n"
        ".type by_popping, @function\n"
        "by_popping: push %rbp; push %rbx; push %r12; push %r13; push %r14\n"
        "mov %rsp, %rbp; push %r15; push %rbp\n"
        "mov %rdi, %rsi; mov %rsp, %rdi; call save\n"
        "test %rax, %rax; jz 1f; mov (%rax), %rsp; call restore\n"
        "1: pop %rbp; pop %r15; mov %rbp, %rsp\n"
        "pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; xor %ecx, %ecx; test %rax, %rax\n"
        "setz %cl; mov %ecx, %eax; ret\n"
        ".size by_popping, . - by_popping\n"
        ".popsection");

static KEPT void switch_to(int next)
{
    switch_stack(&coroutines[next]);
    NO_TAIL_CALL();
}

static KEPT void start(int next, void (*job)(void))
{
    if (!switch_stack(&coroutines[next]))
        return;
    job();
    switch_to(MAIN);
    abort();
}

/* These two pause with the very same stack pointer, and are called from the same place. */
static KEPT void light_job(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        switch_to(MAIN);
        WORK(1);
    }
}

static KEPT void heavy_job(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        switch_to(i == 1 ? LIGHT : MAIN);
        WORK(100);
    }
}

static KEPT void nested_job(void)
{
    switch_to(MAIN);
    WORK(10);
}

/* The main one resumes it at the place where it has started another. */
static KEPT void starting_job(void)
{
    start(NESTED, nested_job);
    WORK(100000);
}

static KEPT void schedule(void)
{
    static const int order[] = {HEAVY, LIGHT, HEAVY, HEAVY, LIGHT};

    start(LIGHT, light_job);
    WORK(10000);
    start(HEAVY, heavy_job);
    for (volatile size_t i = 0; i < sizeof(order) / sizeof(*order); i++) {
        switch_to(order[i]);
        WORK(10000);
    }
}

static KEPT void nest(void)
{
    coroutines[LIGHT].stack = NULL;
    start(LIGHT, starting_job);
    switch_to(LIGHT);
    switch_to(NESTED);
    WORK(1000);
}

int main(int argc, char **argv)
{
    top = __builtin_frame_address(0);
    switch_stack = by_adding;
    if (argc == 2 && strcmp(argv[1], "by_loading") == 0)
        switch_stack = by_loading;
    if (argc == 2 && strcmp(argv[1], "by_repeating") == 0)
        switch_stack = by_repeating;
    if (argc == 2 && strcmp(argv[1], "by_popping") == 0)
        switch_stack = by_popping;
    schedule();
    nest();
    WORK(3);
    return 0;
}
