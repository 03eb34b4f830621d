/* Two functions at each of 20 levels call both of the next, which makes 2 million call paths. */
#include "work.h"

#define CALLER(name, next)                                                                         \
    static KEPT void name(void)                                                                    \
    {                                                                                              \
        left_##next();                                                                             \
        right_##next();                                                                            \
        NO_TAIL_CALL();                                                                            \
    }
#define LEVEL(number, next) CALLER(left_##number, next) CALLER(right_##number, next)

static KEPT void left_0(void)
{
    add_doubles(1);
}

static KEPT void right_0(void)
{
    add_doubles(2);
}

LEVEL(1, 0)
LEVEL(2, 1)
LEVEL(3, 2)
LEVEL(4, 3)
LEVEL(5, 4)
LEVEL(6, 5)
LEVEL(7, 6)
LEVEL(8, 7)
LEVEL(9, 8)
LEVEL(10, 9)
LEVEL(11, 10)
LEVEL(12, 11)
LEVEL(13, 12)
LEVEL(14, 13)
LEVEL(15, 14)
LEVEL(16, 15)
LEVEL(17, 16)
LEVEL(18, 17)
LEVEL(19, 18)
CALLER(top, 19)

static KEPT void even(int depth);

static inline __attribute__((always_inline)) void sweep(void)
{
    add_doubles(5);
    left_10();
}

/* A recursion that has as many stacks as calls, as it leaves by any of six sites at each level. */
static KEPT void odd(int depth)
{
    even(depth - 1);
    even(depth - 1);
    even(depth - 1);
    WORK(1);
}

static KEPT void even(int depth)
{
    add_doubles(1);
    if (!depth)
        return;
    odd(depth);
    odd(depth);
    NO_TAIL_CALL();
}

static KEPT void sweeps(void)
{
    for (volatile int i = 0; i < 3; i++)
        sweep();
}

int main(void)
{
    top();
    even(6);
    sweeps();
    WORK(3);
    return 0;
}
