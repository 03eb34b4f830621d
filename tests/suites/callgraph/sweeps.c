/* One function reads 1 MiB for one caller, which always misses, and 4 KiB for another. */
#include "work.h"

static volatile char memory[1 << 20];

static KEPT void sweep(unsigned long size)
{
    for (unsigned long i = 0; i < size; i += 64)
        (void)memory[i];
}

static KEPT void large(void)
{
    for (int i = 0; i < 10; i++)
        sweep(sizeof(memory));
    NO_TAIL_CALL();
}

static KEPT void small(void)
{
    for (int i = 0; i < 1000; i++)
        sweep(4096);
    NO_TAIL_CALL();
}

int main(void)
{
    large();
    small();
    WORK(3);
    return 0;
}
