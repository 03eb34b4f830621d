/*
 * Programs whose cache misses are known. Each array is far larger than the first level, and each
 * pass reads one byte of each of its 64-byte lines, or all eight words.
 * Usage: misses SCENARIO [COUNT]
 */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION __attribute__((noinline))

enum { LINE = 64, MIB = 1 << 20 };

_Alignas(LINE) long table[MIB / sizeof(long)];
_Alignas(LINE) volatile long counters[32];
static long count;

/* Each of the 16,384 loads of a mebibyte misses. */
FUNCTION long skip(const volatile long *words, size_t size)
{
    long sum = 0;

    for (size_t i = 0; i < size / sizeof(long); i += LINE / sizeof(long))
        sum += words[i]; /* each misses */
    return sum;
}

/* One load in eight misses. */
FUNCTION long scan(const volatile long *words, size_t size)
{
    long sum = 0;

    for (size_t i = 0; i < size / sizeof(long); i++)
        sum += words[i]; /* one in eight misses */
    return sum;
}

FUNCTION long *make_index(void)
{
    long *volatile block = aligned_alloc(LINE, 2UL * MIB); /* the index */
    return block;
}

FUNCTION long *make_rows(void)
{
    long *volatile block = aligned_alloc(LINE, 3UL * MIB);
    return block;
}

/* In mebibytes, it reads 4 of the table, 2 of the index, 3 of the rows and 1 of the stack. */
FUNCTION long arrays(void)
{
    _Alignas(LINE) long local[MIB / sizeof(long)];
    long *index = make_index(), sum = skip(index, 2UL * MIB);

    /* The rows may get the index's addresses. */
    free(index);
    for (int i = 0; i < 4; i++)
        sum += skip(table, MIB);
    __asm__ volatile("" : "=m"(local));
    return sum + scan(make_rows(), 3UL * MIB) + skip(local, MIB);
}

/* Two threads write to words of their own, by turns. */
FUNCTION void *bump(void *which)
{
    static volatile long turn;
    long own = *(long *)which;

    for (long i = 0; i < count; i++) {
        while (turn % 2 != own % 2)
            sched_yield();
        counters[own]++; /* they fight here */
        sched_yield();
        turn++;
    }
    return NULL;
}

FUNCTION void fight(void)
{
    static long words[] = {16, 17};
    pthread_t other;

    pthread_create(&other, NULL, bump, &words[1]);
    bump(&words[0]);
    pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    count = argc > 2 ? atol(argv[2]) : 1000;
    if (strcmp(argv[1], "fight") == 0)
        fight();
    else
        count = arrays();
    return 0;
}
