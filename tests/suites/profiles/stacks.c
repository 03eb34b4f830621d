/*
 * Reaches hot(), which touches 50 pages, along awkward stacks.
 *
 *   stacks deep DEPTH BYTES  through so many frames, each with so many bytes
 *   stacks signal            from a signal handler
 *   stacks aligned           from a frame that realigns the stack
 *   stacks sleep             sleeps half a second in nap() instead
 *   stacks wait              prints "ready", and calls hot() after a line of input
 *   stacks orphan            the same in a second thread, after the first has exited
 *   stacks random COUNT      touches a page at the end of each of COUNT random paths, 100 deep
 *   stacks forks COUNT       maps 200 files, and forks so many children in turn
 *   stacks threads           prints "ready", and starts 300 threads that each call it after input
 */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pages.h"

enum { THREADS = 300 };

static volatile long sink;
static pthread_barrier_t barrier;

static APART void hot(int unused)
{
    volatile char *memory = fresh_pages(50);

    for (long i = 0; i < 50; i++)
        memory[i << 16] = (char)unused;
}

/* Otherwise hot() has one more fault whenever its frame happens to begin a new page. */
static APART void fill_stack(void)
{
    char below[128 << 10];

    sink += getrandom(below, sizeof(below), 0) < 0;
}

static APART void descend(long depth, size_t size)
{
    memset(alloca(size), 1, size);
    STAY();
    if (depth > 1)
        descend(depth - 1, size);
    else
        hot((int)sink);
    STAY();
}

static APART void interrupted(void)
{
    raise(SIGUSR1);
    STAY();
}

static APART void realigned(size_t size)
{
    _Alignas(64) volatile char aligned[64];

    aligned[0] = *(volatile char *)memset(alloca(size), 1, size);
    hot(aligned[0]);
    STAY();
}

static APART void nap(void)
{
    usleep(500000);
    STAY();
}

static void *wait_and_touch(void *unused)
{
    puts("ready");
    fflush(stdout);
    getchar();
    hot((int)sink);
    return unused;
}

static void *touch_with_the_others(void *unused)
{
    pthread_barrier_wait(&barrier);
    hot((int)sink);
    return unused;
}

static void start_threads(void)
{
    pthread_t threads[THREADS];

    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    puts("ready");
    fflush(stdout);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, touch_with_the_others, NULL);
        usleep(300);
    }
    getchar();
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void left(int depth, volatile char *page);
static void right(int depth, volatile char *page);

INLINED void turn(int depth, volatile char *page)
{
    if (!depth)
        *page = 1;
    else if (random() % 2)
        left(depth - 1, page);
    else
        right(depth - 1, page);
}

static APART void left(int depth, volatile char *page)
{
    turn(depth, page);
    sink++;
}

static APART void right(int depth, volatile char *page)
{
    turn(depth, page);
    sink--;
}

static void wander(long count)
{
    volatile char *page = fresh_pages(1);

    for (long i = 0; i < count; i++) {
        left(99, page);
        madvise((void *)page, 1, MADV_DONTNEED);
        if (i % 64 == 0)
            usleep(1000);
    }
}

static void fork_in_turn(const char *path, long count)
{
    int fd = open(path, O_RDONLY);

    for (int i = 0; i < 200; i++)
        sink += mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED;
    for (; count; count--, wait(NULL))
        if (!fork())
            _exit(0);
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    pthread_t thread;

    fill_stack();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = hot}, NULL);
    if (strcmp(what, "deep") == 0)
        descend(count, strtoul(argv[3], NULL, 10));
    else if (strcmp(what, "signal") == 0)
        interrupted();
    else if (strcmp(what, "aligned") == 0)
        realigned((size_t)argc * 8);
    else if (strcmp(what, "sleep") == 0)
        nap();
    else if (strcmp(what, "wait") == 0)
        wait_and_touch(NULL);
    else if (strcmp(what, "random") == 0)
        wander(count);
    else if (strcmp(what, "forks") == 0)
        fork_in_turn(argv[0], count);
    else if (strcmp(what, "threads") == 0)
        start_threads();
    else if (pthread_create(&thread, NULL, wait_and_touch, NULL) == 0)
        pthread_exit(NULL);
    STAY();
    return 0;
}
