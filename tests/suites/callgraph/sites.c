/* Calls whose lines the tests find by the comments at their ends. */
#include "work.h"

static KEPT void nested(int depth);

static inline __attribute__((always_inline)) void wrapper(void)
{
    add_doubles(5);
    WORK(300); /* in wrapper */
}

static inline __attribute__((always_inline)) void go_down(int depth)
{
    nested(depth - 1); /* down */
    NO_TAIL_CALL();
}

static KEPT void nested(int depth)
{
    if (depth)
        go_down(depth);
    else
        WORK(7000);
}

int main(void)
{
    for (volatile int i = 0; i < 3; i++)
        WORK(10); /* thrice */
    WORK(2000);   /* once */
    wrapper();
    nested(50); /* nested */
    return 0;
}
