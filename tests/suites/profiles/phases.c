/*
 * `phases spike` sleeps for 0.3 s, touches 2,000 pages in spike(), sleeps again, and touches 500 in
 * after().
 *
 * In `phases pool`, 20 threads wait for work that never comes, while brief() sleeps 10 times for
 * 10 ms and lengthy() once for 200 ms.
 *
 * In `phases crowd`, two processes spin on one CPU, each for 0.1 s of its time.
 */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "pages.h"

INLINED void touch(long count)
{
    volatile char *memory = fresh_pages(count);

    for (long i = 0; i < count; i++)
        memory[i << 16] = 1;
}

static APART void spike(void)
{
    touch(2000);
}

static APART void after(void)
{
    touch(500);
}

static pthread_barrier_t started;

static APART void *idle(void *unused)
{
    pthread_barrier_wait(&started);
    pause();
    return unused;
}

static APART void brief(void)
{
    for (int i = 0; i < 10; i++)
        usleep(10000);
}

static APART void lengthy(void)
{
    usleep(200000);
    STAY();
}

static APART void spin(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        continue;
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* However long the threads take to start, their wait is nearly all of the run. */
INLINED void run_pool(void)
{
    double start = seconds_now();
    pthread_t thread;

    pthread_barrier_init(&started, NULL, 21);
    for (int i = 0; i < 20; i++)
        pthread_create(&thread, NULL, idle, NULL);
    pthread_barrier_wait(&started);

    double end = start + 3 + 20 * (seconds_now() - start);
    brief();
    lengthy();
    while (seconds_now() < end)
        usleep(250000);
}

int main(int argc, char **argv)
{
    /* The first call may fault, and wait for the page's lock. */
    usleep(1);
    if (argc > 1 && strcmp(argv[1], "spike") == 0) {
        usleep(300000);
        spike();
        usleep(300000);
        after();
    } else if (argc > 1 && strcmp(argv[1], "pool") == 0) {
        run_pool();
    } else {
        fork();
        make_code_resident();
        clock();
        spin();
        wait(NULL);
    }
    return 0;
}
