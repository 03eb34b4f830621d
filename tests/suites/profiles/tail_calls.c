/* Each way to touch() goes through jumps, and touches its own number of pages. */
#include "pages.h"

/* Other files could call these, so the compiler keeps each as it is. */
void touch(long count);
void second(long count);
void first(long count);
void left(long count);
void right(long count);
void either(long count);
void through_pointer(long count);

void (*volatile pointer)(long) = touch;
volatile int sink;

APART void touch(long count)
{
    volatile char *memory = fresh_pages(count);

    for (long i = 0; i < count; i++)
        memory[i << 16] = 1;
}

APART void second(long count)
{
    touch(count + 1);
}

APART void first(long count)
{
    second(count + 1); /* The jump of first. */
}

APART void left(long count)
{
    touch(count + 10);
}

APART void right(long count)
{
    touch(count + 20);
}

APART void either(long count)
{
    if (sink)
        left(count);
    else
        right(count * 2);
}

APART void through_pointer(long count)
{
    pointer(count);
}

int main(void)
{
    first(98);
    either(90);
    through_pointer(300);
    touch(400);
    STAY();
    return 0;
}
