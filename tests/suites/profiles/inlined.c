/*
 * main calls outer, into which middle and leaf are inlined. leaf touches 300 pages and middle 100.
 */
#include "pages.h"

INLINED void leaf(volatile char *memory, long count)
{
    for (long i = 0; i < count; i++)
        memory[i << 16] = 1;
}

INLINED void middle(volatile char *memory, long count)
{
    leaf(memory, 3 * count);
    for (long i = 3 * count; i < 4 * count; i++)
        memory[i << 16] = 2;
}

void outer(volatile char *memory, long count);

APART void outer(volatile char *memory, long count)
{
    middle(memory, count);
}

int main(int argc, char **argv)
{
    (void)argv;
    outer(fresh_pages(400), 99L + argc);
    STAY();
    return 0;
}
