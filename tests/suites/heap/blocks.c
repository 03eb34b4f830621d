/*
 * Programs whose use of the heap is known. None of them uses stdio, which allocates.
 * Usage: blocks SCENARIO [COUNT]
 */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline))

static long count;
static volatile size_t too_much = SIZE_MAX / 2;

/* The compiler must take a block to be used. */
static inline void *used(void *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

/* `count` blocks of 100 bytes, one at a time. */
FUNCTION void churn(void)
{
    for (long i = 0; i < count; i++)
        free(used(malloc(100)));
}

/* 10 blocks of 1,000 bytes that are never freed. */
FUNCTION void leak(void)
{
    for (int i = 0; i < 10; i++)
        used(malloc(1000));
}

/* One block of 1,000,000 bytes, for a moment. */
FUNCTION void spike(void)
{
    free(used(calloc(1000, 1000)));
}

/* At the peak it holds one leak and the spike. */
FUNCTION void story(void)
{
    churn();
    leak();
    spike();
    leak();
    churn();
}

/* 9 blocks with 1 + 2 + ... + 256 thousand bytes. At most 366,000 are held, and 256,000 stay. */
FUNCTION void kinds(void)
{
    void *blocks[5] = {malloc(1000), calloc(2, 1000), aligned_alloc(8, 4000), memalign(64, 8000)};
    void *grown = realloc(used(NULL), 16000);

    if (posix_memalign(&blocks[4], 4096, 32000) != 0)
        abort();
    free(blocks[0]);
    blocks[0] = valloc(64000);
    grown = realloc(used(grown), 128000);
    used(reallocarray(used(grown), 256, 1000));
    for (int i = 0; i < 5; i++)
        free(used(blocks[i]));
    free(used(NULL));
}

/* Of these only the first two give a block, and only the first stays. */
FUNCTION void failures(void)
{
    void *kept = used(malloc(10)), *gone = used(malloc(20)), *unset = &count;

    if (used(malloc(too_much)) || used(calloc(too_much, too_much)) ||
        used(realloc(kept, too_much)) || posix_memalign(&unset, 64, too_much) == 0 ||
        used(realloc(gone, (size_t)used(NULL)))) /* NOLINT(clang-analyzer-optin.portability.*) */
        abort();
}

/* It holds `count` blocks of 24 bytes at once, and frees them in another order. */
FUNCTION void many(void)
{
    void **lists[7] = {0};

    for (long i = 0; i < count; i++) {
        void **block = used(malloc(24));

        *block = lists[i % 7];
        lists[i % 7] = block;
    }
    for (int i = 0; i < 7; i++)
        for (void **next; lists[i]; lists[i] = next) {
            next = *lists[i];
            free(lists[i]);
        }
}

static void *mailbox;

/* Each block is mostly freed by another thread than its own. */
FUNCTION void *trade(void *unused)
{
    for (long i = 0; i < count; i++)
        free(__atomic_exchange_n(&mailbox, realloc(used(malloc(16)), 48), __ATOMIC_ACQ_REL));
    return unused;
}

FUNCTION void threads(void)
{
    pthread_t ids[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], NULL, trade, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
    free(mailbox);
}

/* The child holds its parent's leak and the spike. Each of the two leaks once more. */
FUNCTION void forks(void)
{
    leak();
    if (fork() == 0) {
        spike();
        leak();
        _exit(0);
    }
    wait(NULL);
    leak();
}

static void do_nothing(int signal)
{
    (void)signal;
}

FUNCTION void signals(void)
{
    const struct itimerval often = {{0, 100}, {0, 100}};

    signal(SIGALRM, do_nothing);
    setitimer(ITIMER_REAL, &often, NULL);
    for (long i = 0; i < count; i++)
        free(used(realloc(used(malloc(16)), 48)));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"story", story},     {"kinds", kinds}, {"failures", failures},
                     {"threads", threads}, {"forks", forks}, {"signals", signals},
                     {"many", many}};

    count = argc > 2 ? atol(argv[2]) : 1000;
    for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return 0;
}
