/*
 *   phases spike   sleeps for 0.3 s, touches 2,000 pages in spike(), sleeps, and touches 500 in
 * after() phases pool    20 threads wait for work that never comes, while brief() sleeps 10 times
 * for 10 ms and lengthy() once for 200 ms phases crowd   two processes spin on one CPU, each for
 * 0.1 s of its time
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

static APART void *idle(void *unused)
{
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

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc > 1 && strcmp(argv[1], "spike") == 0) {
        usleep(300000);
        spike();
        usleep(300000);
        after();
    } else if (argc > 1 && strcmp(argv[1], "pool") == 0) {
        for (int i = 0; i < 20; i++)
            pthread_create(&thread, NULL, idle, NULL);
        brief();
        lengthy();
        for (int i = 0; i < 4; i++)
            usleep(250000);
    } else {
        fork();
        while (clock() < CLOCKS_PER_SEC / 10)
            continue;
        wait(NULL);
    }
    return 0;
}
