/*
 * For the simulator's benchmark.
 *
 * busy threads N    has N threads do the same work each
 * busy compiles N   makes and calls N functions, in a buffer that it keeps using again, as a JIT
 * does
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_THREADS = 64, NUMBERS = 100000, BUFFER = 1 << 20, SLOT = 32 };

static int compare(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void *sort(void *unused)
{
    int numbers[NUMBERS];
    unsigned seed = 1;

    for (int round = 0; round < 30; round++) {
        for (int i = 0; i < NUMBERS; i++)
            numbers[i] = rand_r(&seed);
        qsort(numbers, NUMBERS, sizeof(*numbers), compare);
    }
    return unused;
}

static int run_threads(long count)
{
    pthread_t threads[MAX_THREADS];

    for (long i = 0; i < count; i++)
        if (i == MAX_THREADS || pthread_create(&threads[i], NULL, sort, NULL))
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

static int compile(long count)
{
    uint8_t *buffer =
        mmap(NULL, BUFFER, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int32_t i = 0; i < count; i++) {
        uint8_t *code = buffer + (size_t)i * SLOT % BUFFER;
        int32_t (*function)(void);

        memcpy(code, (uint8_t[]){0xb8, 0, 0, 0, 0, 0xc3}, 6); /* mov $i, %eax; ret */
        memcpy(code + 1, &i, sizeof(i));
        memcpy(&function, &code, sizeof(function));
        if (function() != i)
            return 1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    return (strcmp(argv[1], "threads") == 0 ? run_threads : compile)(strtol(argv[2], NULL, 10));
}
