/* Allocates from stacks that are hard to unwind. Each kind leaks a size of its own. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#define FUNCTION __attribute__((noinline))

void *volatile sink;
static volatile int length = 100;

FUNCTION void take(size_t size)
{
    sink = malloc(size);
}

/* Optimized, it ends in a jump. */
FUNCTION void *by_tail_call(size_t size)
{
    return malloc(size);
}

FUNCTION void with_alloca(size_t size)
{
    sink = alloca(length);
    take(size);
    sink = NULL;
}

/* gcc keeps this one's old stack pointer in its frame. */
FUNCTION void aligned(int a, int b, int c, int d, int e, int f, int size)
{
    _Alignas(128) volatile char bytes[128];

    sink = alloca(length + a + b + c + d + e + f);
    bytes[0] = 0;
    take(size + bytes[0]);
    sink = NULL;
}

/* These two reach the same frames at the same addresses, by turns. */
FUNCTION void left(void)
{
    with_alloca(10);
    sink = NULL;
}

FUNCTION void right(void)
{
    with_alloca(2000);
    sink = NULL;
    length = 100;
}

static void handler(int signal)
{
    take(40000 + signal - SIGUSR1);
    sink = NULL;
}

FUNCTION void signalled(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    sink = NULL;
}

FUNCTION void coroutine(void)
{
    take(50000);
    sink = NULL;
}

/* It has 2 to the power of `depth` leaves, each with a stack of its own. */
FUNCTION void branch(int depth)
{
    if (depth) {
        branch(depth - 1);
        branch(depth - 1);
    } else {
        take(1);
    }
    sink = NULL;
}

FUNCTION void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        take(70000);
    sink = NULL;
}

int main(void)
{
    static char stack[1 << 16];
    static ucontext_t inner, outer;

    for (int i = 0; i < 100; i++) {
        left();
        right();
    }
    sink = by_tail_call(3000);
    aligned(length, length, length, length, length, length, length * 300);
    signalled();
    getcontext(&inner);
    inner.uc_stack = (stack_t){stack, 0, sizeof(stack)};
    inner.uc_link = &outer;
    makecontext(&inner, coroutine, 0);
    swapcontext(&outer, &inner);
    branch(16);
    descend(5000);
    return 0;
}
